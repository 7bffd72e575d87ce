package gitbench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

const (
	// defaultCount is the fewest pairs that can clear a benchmark, and countingPairs the fewest that show a count to be constant.
	defaultCount, countingPairs = 5, 2
	// suspectPairs is enough to show a clear regression among thousands of comparisons.
	suspectPairs = 24
	// mostPairs ends a benchmark that stays undecided, however much time is left.
	mostPairs = 400
	// stageFunctions is how many are taken at a time. Each stage has its own rounds, and each round must be linked.
	stageFunctions = 32
)

// Judges tell which benchmarks need more pairs.
type Judges struct {
	// Suspects are those that look like regressions so far, and Open all that have no verdict.
	Suspects, Open runner.Judge
}

// stage is some functions of one package.
type stage struct {
	*packagePlan
	names []string
	// rank is that of the likeliest of their reasons.
	rank int
}

func rankOf(group []*function) int {
	rank := record.ReachesNothing.Rank()
	for _, f := range group {
		rank = min(rank, f.Reason.Kind.Rank())
	}
	return rank
}

// stages returns what this shard has yet to begin timing, the likeliest to show a regression first.
func (s *Session) stages() (stages []stage) {
	for _, p := range s.packages {
		groups := p.groups(func(f *function) bool { return f.runs() && !f.isTimed && s.mayOwn(f) })
		slices.SortStableFunc(groups, func(a, b []*function) int { return rankOf(a) - rankOf(b) })
		if p.isUnlisted && p.subject == nil && len(groups) == 0 {
			stages = append(stages, stage{packagePlan: p})
		}
		for i, group := range groups {
			if i == 0 || len(stages[len(stages)-1].names) >= stageFunctions {
				stages = append(stages, stage{packagePlan: p, rank: rankOf(group)})
			}
			for _, f := range group {
				stages[len(stages)-1].names = append(stages[len(stages)-1].names, f.name)
			}
		}
	}
	slices.SortStableFunc(stages, func(a, b stage) int { return a.rank - b.rank })
	return stages
}

// Link makes the binaries of all that is to run.
func (s *Session) Link(ctx context.Context) error {
	type side struct {
		*packagePlan
		which int
	}
	var sides []side
	for _, next := range s.stages() {
		if next.subject != nil {
			continue
		}
		next.subject = s.runner.NewSubject(next.builds[:]...)
		next.subject.Narrow(runner.Scope{Needs: next.needs, Owns: s.owner(next.packagePlan)})
		for which, build := range next.builds {
			if build != nil {
				sides = append(sides, side{next.packagePlan, which})
			}
		}
	}
	return inParallel(sides, func(each side) error {
		s.runner.Progress(fmt.Sprintf("building %s at %s", each.importPath, s.Label(each.which)))
		if err := each.builds[each.which].Link(ctx); err != nil {
			return fmt.Errorf("%s: %w", s.Label(each.which), err)
		}
		return nil
	})
}

func (p *packagePlan) needs(name string) []string {
	if f := p.function(name); f != nil {
		return f.Earlier
	}
	return nil
}

// Measure first times what meets a change at once, as far as its regressions are shown. Then it traces the other
// suspects in full, and times any that meet one later. Last it takes all that is still open to its end. So if the
// time runs out, it has gone to the likeliest. Whatever the error, the texts have all that was finished.
func (s *Session) Measure(ctx context.Context, judges Judges) error {
	s.cutShort = true // until it is done
	err := s.Select(ctx, func() error {
		return s.runner.Sample(ctx, s.subjects(), runner.Goal{Least: s.count(), Judge: judges.Suspects, Most: suspectPairs})
	})
	if err == nil {
		err = s.runner.Sample(ctx, s.subjects(), runner.Goal{Least: s.count(), Judge: judges.Open, Most: mostPairs})
	}
	s.cutShort = err != nil
	return err
}

// Select traces the suspects, and calls admitted after each lot of those that are to be timed.
func (s *Session) Select(ctx context.Context, admitted func() error) error {
	for _, trace := range []func(context.Context){s.traceBriefly, s.traceInFull} {
		if trace(ctx); ctx.Err() != nil {
			return ctx.Err()
		}
		for _, next := range s.stages() {
			for _, name := range next.names {
				next.function(name).isTimed = true
			}
			next.subject.Admit(next.names...)
			if err := admitted(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) count() int {
	if s.runner.OnlyCounts {
		return cmp.Or(s.runner.Flags.Count, countingPairs)
	}
	return cmp.Or(s.runner.Flags.Count, defaultCount)
}

// Forecast returns about how long one benchmark takes if its verdict is clear, without building or its own set-up.
func (s *Session) Forecast() time.Duration { return s.runner.Forecast(s.count(), len(s.sides)) }

func (s *Session) subjects() (subjects []*runner.Subject) {
	for _, p := range s.packages {
		if p.subject != nil {
			subjects = append(subjects, p.subject)
		}
	}
	return subjects
}
