// Package gitbench measures two commits in turn. Each sample is a process of
// its own, run right beside its counterpart, so that drift hits both.
package gitbench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/host/atomicfile"
)

// Defaults. On a shared machine, many short samples see through noise better than a few long ones.
const (
	DefaultCount      = 20
	DefaultSampleTime = 10 * time.Millisecond
	DefaultMaxTime    = 10 * time.Minute

	layouts        = 8
	pairsPerLayout = 12
	// After this many layouts, a suspect that no longer looks like one is let go.
	earlyLayouts = 2
	// firstStageShare of the time left is for the first measurement, and the rest for rechecks.
	firstStageShare = 0.6
)

const base, head = 0, 1

// Options says what to compare.
type Options struct {
	Dir        string // "" for the current folder
	Range      string // BASE or BASE..HEAD
	Packages   []string
	Bench      string
	Tags       string
	Count      int
	SampleTime time.Duration
	MaxTime    time.Duration
	Thresholds compare.Thresholds
	Progress   func(message string)
}

// Check refuses what cannot be measured.
func (o Options) Check() error {
	if o.Count < 1 || o.SampleTime < time.Millisecond || o.MaxTime <= 0 {
		return errors.New("--count must be 1 or more, --benchtime 1ms or more, and --max-time positive")
	}
	return nil
}

// Texts holds the benchmark text of the base and of the head.
type Texts [2][]byte

// Result is the comparison and the samples behind it.
type Result struct {
	*compare.Comparison
	First, Rechecks Texts
}

// Save writes the texts, if there are any, and returns their folder. It keeps
// out of the user's tree unless told where to save.
func (r Result) Save(dir string) (saved string, err error) {
	if len(r.First[base]) == 0 {
		return "", nil
	}
	if dir == "" {
		dir, err = os.MkdirTemp("", "ridgeline-compare-")
		if err != nil {
			return "", err
		}
	}
	save := func(name string, text []byte) error { return atomicfile.Bytes(filepath.Join(dir, name), text) }
	return dir, errors.Join(save("base.txt", r.First[base]), save("head.txt", r.First[head]),
		save("base-recheck.txt", r.Rechecks[base]), save("head-recheck.txt", r.Rechecks[head]))
}

type runner struct {
	Options
	Result
	sides    [2]*side
	targets  []*target
	deadline time.Time
}

// Run leaves the repository as it found it, however it ends. On an error the
// result holds the texts so far and no comparison.
func Run(ctx context.Context, options Options) (Result, error) {
	options.Count = cmp.Or(options.Count, DefaultCount)
	options.SampleTime = cmp.Or(options.SampleTime, DefaultSampleTime)
	options.MaxTime = cmp.Or(options.MaxTime, DefaultMaxTime)
	r := &runner{Options: options, deadline: time.Now().Add(options.MaxTime)}
	limited, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	scratch, err := os.MkdirTemp("", "ridgeline-git-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(scratch)
	if err = r.run(limited, scratch); err != nil {
		r.Comparison = nil
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		} else if limited.Err() != nil {
			err = fmt.Errorf("--max-time of %v ran out before the first round was done: raise it, or narrow --bench",
				r.MaxTime)
		}
	}
	return r.Result, err
}

func (r *runner) run(ctx context.Context, scratch string) error {
	packages, err := r.open(ctx, scratch)
	if err != nil {
		return err
	}
	if err := r.findTargets(ctx, packages); err != nil {
		return err
	}
	rounds, err := r.measure(ctx)
	if err != nil {
		return err
	}
	if r.Comparison, err = r.compare(r.First); err != nil {
		return err
	}
	if rounds < r.Count {
		r.Warn(compare.RoundsCut{Done: rounds, Planned: r.Count})
	}
	return r.recheck(ctx)
}

func (r *runner) open(ctx context.Context, scratch string) (packages []string, err error) {
	from, to, _ := strings.Cut(r.Range, "..")
	if from == "" || strings.HasPrefix(to, ".") {
		return nil, fmt.Errorf("--git %q: want BASE or BASE..HEAD; for a merge base, pass $(git merge-base A B)",
			r.Range)
	}
	repo, err := openRepository(ctx, r.Dir)
	if err != nil {
		return nil, err
	}
	if len(r.Packages) == 0 {
		r.Packages = []string{"."}
	}
	if i := slices.IndexFunc(r.Packages, filepath.IsAbs); i >= 0 {
		return nil, fmt.Errorf("name %s by a relative or an import path: an absolute one is the same code on both sides", r.Packages[i])
	}
	for which, revision := range []string{from, to} {
		if r.sides[which], err = openSide(ctx, repo, revision, filepath.Join(scratch, fmt.Sprint(which)),
			r.Tags); err != nil {
			return nil, err
		}
		paths, err := r.sides[which].list(ctx, r.Packages, which == base)
		if err != nil {
			return nil, err
		}
		packages = append(packages, paths...)
	}
	slices.Sort(packages)
	return slices.Compact(packages), nil
}

// round takes one pair of each target, and adds it to texts only if it is whole.
// Which side goes first is random, so that no periodic noise can favour one.
func (r *runner) round(ctx context.Context, targets []*target, layout int, texts *Texts) error {
	var taken Texts
	for _, t := range targets {
		for _, which := range rand.Perm(len(r.sides)) {
			if t.args[which] == nil {
				continue
			}
			result, err := r.sides[which].run(ctx, build{t.pkg, layout}, t.args[which])
			if err != nil {
				return err
			}
			taken[which] = append(taken[which], result.Text...)
		}
	}
	for which := range texts {
		texts[which] = append(texts[which], taken[which]...)
	}
	return nil
}

// outOfTime tells the deadline from a failure or an interruption.
func outOfTime(ctx context.Context) bool { return errors.Is(ctx.Err(), context.DeadlineExceeded) }

func (r *runner) measure(ctx context.Context) (rounds int, err error) {
	start := time.Now()
	allowed := time.Duration(firstStageShare * float64(r.deadline.Sub(start)))
	for targets := r.targets; rounds < r.Count && (rounds == 0 || time.Since(start) < allowed); rounds++ {
		r.Progress(fmt.Sprintf("round %d of %d", rounds+1, r.Count))
		if err := r.round(ctx, targets, 0, &r.First); err != nil {
			if rounds > 0 && outOfTime(ctx) {
				break
			}
			return rounds, err
		}
		// One sample is enough to list a benchmark as new or gone.
		targets = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return !t.shared() })
	}
	return rounds, nil
}

func (r *runner) compare(texts Texts) (*compare.Comparison, error) {
	sides := make([]*compare.Side, len(texts))
	for which, text := range texts {
		result, err := analysis.OfText(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.sides[which].label, err)
		}
		sides[which] = &compare.Side{Label: r.sides[which].label, Result: result}
	}
	return compare.New(sides, r.Thresholds), nil
}

func (r *runner) suspects(c *compare.Comparison) []*target {
	rows := c.Suspects()
	return slices.DeleteFunc(slices.Clone(r.targets), func(t *target) bool {
		return !slices.ContainsFunc(rows, func(row *compare.Row) bool {
			return row.FullName(head) == t.name && (row.Suite || row.Package == t.pkg)
		})
	})
}

// recheck measures the suspects again on builds with their functions in other
// orders, so that the alignment of one build is not blamed on the change.
func (r *runner) recheck(ctx context.Context) (err error) {
	suspects, used := r.suspects(r.Comparison), 0
	var second *compare.Comparison
	for ; used < layouts && len(suspects) > 0; used++ {
		r.Progress(fmt.Sprintf("rechecking %d suspects on layout %d of %d", len(suspects), used+1, layouts))
		for pair := 0; pair < pairsPerLayout && err == nil; pair++ {
			err = r.round(ctx, suspects, used+1, &r.Rechecks)
		}
		if err != nil && outOfTime(ctx) {
			r.Warn(compare.RechecksCut{Done: used, Planned: layouts})
			if used < earlyLayouts {
				second = nil // one layout cannot tell a change from its alignment
			}
			break
		}
		if err == nil {
			second, err = r.compare(r.Rechecks)
		}
		if err != nil {
			return err
		}
		if used+1 >= earlyLayouts {
			suspects = r.suspects(second)
		}
	}
	r.Confirm(second)
	return nil
}
