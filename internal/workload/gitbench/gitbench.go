// Package gitbench measures two commits in turn, with the runner.
//
// A side is a checkout, or the working tree. A checkout is made as like the working tree as the commit allows,
// and a package that would still meet a file on unequal terms is refused. One that is provably the same on both
// sides is not run. All that is learnt goes into each side's text, and a verdict follows from those alone.
package gitbench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// The sides.
const (
	Base = iota
	Head
)

const (
	// defaultCount is the fewest pairs that can clear a benchmark.
	defaultCount = 5
	// mostPairs ends a benchmark that stays undecided, however much time is left.
	mostPairs = 400
)

// Texts holds the benchmark text of the base and of the head.
type Texts [2][]byte

// Session is two commits, built and ready to be measured.
type Session struct {
	runner    *runner.Runner
	sides     [2]*side
	changed   []string  // files
	states    [2]string // of those on each side, as stateOf gives them
	subjects  []*runner.Subject
	unchanged []string // import paths
	started   time.Time
	cutShort  bool
}

// Open checks out and builds the sides of BASE or BASE..HEAD, in scratch. It only reads the repository.
func Open(ctx context.Context, scratch *process.Scratch, revisions string, options runner.Options) (s *Session, err error) {
	if len(options.Packages) == 0 {
		options.Packages = []string{"."}
	}
	s = &Session{started: time.Now()}
	if s.runner, err = runner.New(ctx, scratch, options); err != nil {
		return nil, err
	}
	s.runner.HasSides = true
	// Running the gate again must not meet the same unlucky layouts.
	s.runner.FirstLayout = rand.IntN(1 << 20)
	if err := s.openSides(ctx, revisions); err != nil {
		return nil, err
	}
	if s.changed, err = s.changedFiles(ctx); err != nil {
		return nil, err
	}
	if err := s.checkSparse(); err != nil {
		return nil, err
	}
	for which, side := range s.sides {
		s.states[which] = side.stateOf(s.changed)
	}
	packages, err := s.listPackages(ctx)
	for i := 0; i < len(packages) && err == nil; i++ {
		err = s.openPackage(ctx, packages[i])
	}
	return s, err
}

func (s *Session) openSides(ctx context.Context, revisions string) error {
	from, to, _ := strings.Cut(revisions, "..")
	if from == "" || strings.HasPrefix(to, ".") {
		return fmt.Errorf("--git %q: want BASE or BASE..HEAD; for a merge base, pass $(git merge-base A B)", revisions)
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
	for which, revision := range []string{from, to} {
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
			return nil, fmt.Errorf("neither side has the package %s", pattern)
		}
		packages = append(packages, found...)
	}
	slices.Sort(packages)
	return slices.Compact(packages), nil
}

// openPackage builds a package on each side that has its benchmarks, unless it is the same on both.
func (s *Session) openPackage(ctx context.Context, pkg string) (err error) {
	var inputs [2]*inputs
	for which, side := range s.sides {
		if !s.runner.MayMatch(side.packages[pkg]) {
			continue
		}
		if inputs[which], err = side.inputsOf(ctx, pkg, s.runner.Flags.Others); err != nil {
			return fmt.Errorf("%s: %w", side.label, err)
		}
	}
	onBoth := inputs[Base] != nil && inputs[Head] != nil
	if onBoth {
		if err := s.checkEqual(pkg, inputs); err != nil {
			return err
		}
	}
	sameData := onBoth && !slices.ContainsFunc(s.changed, inputs[Head].mayRead)
	if sameData && inputs[Base].sameSources(inputs[Head]) {
		s.unchanged = append(s.unchanged, pkg)
		return nil
	}
	var builds [2]*runner.Build
	for which, side := range s.sides {
		if inputs[which] == nil {
			continue
		}
		s.runner.Progress(fmt.Sprintf("building %s at %s", pkg, side.label))
		source := side.packages[pkg]
		if state := s.states[which]; state != "" {
			source = source.WithEnv(inputs[which].freshBuildEnv(state)...)
		}
		if builds[which], err = s.runner.Build(ctx, source); err != nil {
			return fmt.Errorf("%s: %w", side.label, err)
		}
	}
	switch {
	case sameData && sameProgram(builds[Base].Binary.Path, builds[Head].Binary.Path):
		s.unchanged = append(s.unchanged, pkg)
	case builds != [2]*runner.Build{}:
		s.subjects = append(s.subjects, s.runner.NewSubject(builds[:]...))
	}
	return nil
}

// Label names a side as the user did.
func (s *Session) Label(which int) string { return s.sides[which].label }

// Measure takes rounds until the judge wants no more. Whatever its error, the texts have all that was finished.
func (s *Session) Measure(ctx context.Context, judge runner.Judge) error {
	s.cutShort = true // until it is done
	err := s.runner.Sample(ctx, s.subjects, runner.Goal{Least: s.count(), Judge: judge, Most: mostPairs})
	s.cutShort = err != nil
	return err
}

func (s *Session) count() int { return cmp.Or(s.runner.Flags.Count, defaultCount) }

// Texts returns all that a verdict rests on.
func (s *Session) Texts() (texts Texts) {
	for which, side := range s.sides {
		facts := runner.Facts(s.subjects, which)
		facts.Timestamp, facts.Commit, facts.CutShort, facts.FirstRounds = s.started.UnixNano(), side.commit, s.cutShort, s.count()
		var text bytes.Buffer
		for _, facts.Unchanged = range append([]string{""}, s.unchanged...) {
			_ = record.Line{Sampling: &facts}.Write(&text) // no import path is too long for it
		}
		texts[which] = append(text.Bytes(), runner.Text(s.subjects, which, 0)...)
	}
	return texts
}

// Failures quotes each benchmark that failed or hung.
func (s *Session) Failures() (failures []error) {
	for which, side := range s.sides {
		for _, failure := range runner.Failures(s.subjects, which) {
			failures = append(failures, fmt.Errorf("%s: %w", side.label, failure))
		}
	}
	return failures
}

// CheckShared returns an error if the texts have nothing to compare.
func (s *Session) CheckShared() error {
	if len(s.unchanged) > 0 || slices.ContainsFunc(s.subjects, (*runner.Subject).HasPairs) {
		return nil
	}
	text := fmt.Sprintf("%s and %s have no benchmark in common that matches %q and ran on both",
		s.Label(Base), s.Label(Head), s.runner.Flags.Bench)
	for _, subject := range s.subjects {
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
	if i := slices.IndexFunc(s.subjects, func(subject *runner.Subject) bool { return subject.ImportPath == pkg }); i >= 0 {
		return s.subjects[i]
	}
	return nil
}
