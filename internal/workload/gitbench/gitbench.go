// Package gitbench measures two commits in turn, with the runner.
//
// A side is a checkout, or the working tree. A checkout is made as like the working tree as the commit allows,
// and a package that would still meet a file on unequal terms is refused. A benchmark that is provably the same on both
// sides is not run (plan.go), and one that is seen to meet no change is not timed (trace.go).
// All that is learnt goes into each side's text, and a verdict follows from those alone.
package gitbench

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/reach"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// The sides.
const (
	Base = iota
	Head
)

// Texts holds the benchmark text of the base and of the head.
type Texts [2][]byte

// Options says what to compare.
type Options struct {
	runner.Options
	Range string // BASE or BASE..HEAD
	Shard record.Shard
	// Ignore holds patterns of the files that are no benchmark's data.
	Ignore []string
	// OnlyCounts is as in [runner.Runner].
	OnlyCounts bool
	// Rules go into the texts.
	Rules []record.Rule
}

// Session is two commits, and what is to be measured of them.
type Session struct {
	options  Options
	runner   *runner.Runner
	analyzer reach.Analyzer
	sides    [2]*side
	changed  []string  // files
	states   [2]string // of the files that C or assembly could include
	packages []*packagePlan
	shard    record.Shard
	started  time.Time
	cutShort bool
}

// Open checks out the sides in scratch, and compiles them to find what must run. It only reads the repository.
func Open(ctx context.Context, scratch *process.Scratch, options Options) (s *Session, err error) {
	if len(options.Packages) == 0 {
		options.Packages = []string{"."}
	}
	s = &Session{options: options, shard: options.Shard, started: time.Now()}
	if s.runner, err = runner.New(ctx, scratch, options.Options); err != nil {
		return nil, err
	}
	s.runner.HasSides, s.runner.OnlyCounts = !options.OnlyCounts, options.OnlyCounts
	// Running the gate again must not meet the same unlucky layouts.
	s.runner.FirstLayout = rand.IntN(1 << 20)
	if err := s.openSides(ctx, options.Range); err != nil {
		return nil, err
	}
	if s.changed, err = s.changedFiles(ctx); err != nil {
		return nil, err
	}
	if err := s.checkSparse(); err != nil {
		return nil, err
	}
	s.nameStates(ctx)
	packages, err := s.listPackages(ctx)
	if err == nil {
		err = s.planPackages(ctx, packages)
	}
	if err == nil && s.shard.Count > 0 {
		s.dealShards()
	}
	return s, err
}

// nameStates gives a working tree the commit that it starts from.
func (s *Session) nameStates(ctx context.Context) {
	var names []string
	for which, side := range s.sides {
		commit := side.commit
		if !side.isCheckout() {
			commit, _ = side.repo.resolve(ctx, "HEAD") // a new branch may have none
		}
		s.states[which] = side.stateOf(commit, s.changed)
		if s.shard.Count > 0 {
			names = append(names, side.nameWithEdits(ctx, commit))
		}
	}
	s.shard.Commits = strings.Join(names, "..")
}

// nameWithEdits adds to a working tree's commit a digest of what differs from that.
func (s *side) nameWithEdits(ctx context.Context, commit string) string {
	name := fmt.Sprintf("%.12s", commit)
	if s.isCheckout() {
		return name
	}
	if edits, _ := s.repo.git(ctx, nil, "diff", "--no-ext-diff", "--no-color", "--binary", "HEAD", "--"); edits != "" {
		name += fmt.Sprintf(" with the edits %.4x", sha256.Sum256([]byte(edits)))
	}
	return name
}

// splitRange gives "" for the working tree.
func splitRange(revisions string) (both [2]string, err error) {
	from, to, _ := strings.Cut(revisions, "..")
	if from == "" || strings.HasPrefix(to, ".") {
		err = fmt.Errorf("--git %q: want BASE or BASE..HEAD; for a merge base, pass $(git merge-base A B)", revisions)
	}
	return [2]string{from, to}, err
}

func (s *Session) openSides(ctx context.Context, revisions string) error {
	both, err := splitRange(revisions)
	if err != nil {
		return err
	}
	tool := s.runner.Tool
	repo, err := openRepository(ctx, tool.Scratch, s.runner.Dir)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(s.runner.Packages, filepath.IsAbs); i >= 0 {
		return fmt.Errorf("name %s by a relative or an import path: an absolute one is the same code on both sides",
			s.runner.Packages[i])
	}
	for which, revision := range both {
		s.sides[which], err = openSide(ctx, repo, tool, revision, filepath.Join(tool.Scratch.Dir, fmt.Sprint(which)))
		if err != nil {
			return err
		}
	}
	return nil
}

// listPackages returns the import paths of those that either side has.
func (s *Session) listPackages(ctx context.Context) (packages []string, err error) {
	for _, pattern := range s.runner.Packages {
		var found []string
		for _, side := range s.sides {
			paths, err := side.list(ctx, pattern)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", side.label, err)
			}
			found = append(found, paths...)
		}
		if len(found) == 0 && !strings.Contains(pattern, "...") && s.sides[Head].absent[pattern] {
			return nil, fmt.Errorf("neither side has the package %q; to compare all packages, give ./... instead", pattern)
		}
		packages = append(packages, found...)
	}
	slices.Sort(packages)
	return slices.Compact(packages), nil
}

// Label names a side as the user did.
func (s *Session) Label(which int) string { return s.sides[which].label }

// Texts returns all that a verdict rests on.
func (s *Session) Texts() (texts Texts) {
	for which, side := range s.sides {
		common := runner.Facts(s.subjects(), which)
		common.Timestamp, common.Commit, common.CutShort = s.started.UnixNano(), side.commit, s.cutShort
		common.FirstRounds, common.Shard = s.count(), s.shard
		var text bytes.Buffer
		write := func(add func(*record.Sampling)) {
			facts := common
			add(&facts)
			_ = record.Line{Sampling: &facts}.Write(&text) // no name or setting is let be too long for it
		}
		write(func(*record.Sampling) {})
		for _, rule := range s.options.Rules {
			write(func(facts *record.Sampling) { facts.Rule = rule })
		}
		for _, p := range s.packages {
			if !p.runs() {
				write(func(facts *record.Sampling) { facts.Unchanged = p.importPath })
			}
		}
		for _, function := range s.Plan() {
			write(func(facts *record.Sampling) { facts.Function = function })
		}
		left, cleared := s.untimedResults()
		for _, title := range left {
			write(func(facts *record.Sampling) { facts.LeftToOthers = title })
		}
		for _, title := range cleared {
			write(func(facts *record.Sampling) { facts.Cleared = title })
		}
		text.Write(runner.Text(s.subjects(), which, 0))
		write(func(facts *record.Sampling) { facts.IsLast = true })
		texts[which] = text.Bytes()
	}
	return texts
}

// Failures quotes each benchmark that failed or hung.
func (s *Session) Failures() (failures []error) {
	for which, side := range s.sides {
		for _, failure := range runner.Failures(s.subjects(), which) {
			failures = append(failures, fmt.Errorf("%s: %w", side.label, failure))
		}
	}
	return failures
}

// CheckPlan returns the error that a run would end with for want of any benchmark, or of a package that builds.
func (s *Session) CheckPlan(ctx context.Context) error {
	switch {
	case len(s.packages) == 0:
		return s.CheckShared()
	case slices.ContainsFunc(s.packages, func(p *packagePlan) bool { return p.isUnlisted || p.isUncompiled }):
		return s.Link(ctx)
	}
	return nil
}

// CheckShared returns an error if the texts have nothing to compare.
func (s *Session) CheckShared() error {
	isUnchanged := func(function record.Planned) bool { return !function.Runs() }
	// A shard may have got nothing, and whether any did shows when they are merged.
	if slices.ContainsFunc(s.Plan(), isUnchanged) || s.shard.Count > 1 && len(s.packages) > 0 || slices.ContainsFunc(s.subjects(), (*runner.Subject).HasPairs) {
		return nil
	}
	text := fmt.Sprintf("%s and %s have no benchmark in common that matches %q and ran on both",
		s.Label(Base), s.Label(Head), s.runner.Flags.Bench)
	for _, subject := range s.subjects() {
		for which, build := range subject.Sides {
			if build != nil && len(build.Failures) == 0 && len(build.Gaps) > 0 {
				text += fmt.Sprintf("\nOn %s:\n%s", s.Label(which), process.Excerpt(subject.Omissions(which)))
			}
		}
	}
	return errors.New(text)
}

// Subject returns a package that was run, or nil.
func (s *Session) Subject(pkg string) *runner.Subject {
	for _, p := range s.packages {
		if p.importPath == pkg {
			return p.subject
		}
	}
	return nil
}
