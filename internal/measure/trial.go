package measure

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// winningMargin is how much faster than the default a kernel must be, time after time.
const winningMargin = 1.03

// trial picks among kernels that fit one case.
type trial struct {
	heats    int // times that every candidate runs
	finals   int // times that the default and the best challengers run
	duration time.Duration
}

func (p *Plan) trial() trial {
	if p.Options.Quick || p.Options.SampleTime < DefaultSampleTime/4 {
		return trial{heats: 1, finals: 3, duration: 400 * time.Microsecond}
	}
	return trial{heats: 2, finals: 7, duration: 1500 * time.Microsecond}
}

// estimate counts the default and two challengers in each final, and a warm-up of half a run.
func (t trial) estimate(candidates int) time.Duration {
	return time.Duration(t.heats*candidates+3*t.finals) * t.duration * 3 / 2
}

// chooseKernels binds each case to its kernel. Cases that do the same thing,
// such as Memory's reads and Scaling's, share one trial.
func (s *Session) chooseKernels(ctx context.Context) error {
	type work struct {
		task           task.Name
		level          roofline.Level
		workers, first int
	}
	winners, t := map[work]kernels.Kernel{}, s.trial()
	for _, c := range s.Cases {
		if err := ctx.Err(); err != nil {
			return err
		}
		key := work{c.task, c.Name.Level, len(c.Workers), c.Workers[0].CPU}
		winner, decided := winners[key]
		// A curve is easier to read when one kernel draws all of it.
		if len(c.candidates) == 1 || c.tier() == record.Curve || c.tier() == record.Deep {
			winner = c.candidates[0]
		} else if !decided {
			entrants := make([]*binding, len(c.candidates))
			for i, k := range c.candidates {
				entrants[i] = s.bind(c, k)
			}
			winner = c.candidates[t.winner(len(entrants), func(i int) float64 {
				return s.measure(ctx, entrants[i], t.duration/3, t.duration).perNanosecond.total
			})]
			winners[key] = winner
		}
		s.bound[c] = s.bind(c, winner)
	}
	return ctx.Err()
}

// winner returns the index of the candidate to use; 0 is the default. Runs
// alternate, and each is judged against the default's beside it, so that drift
// does not pick the winner.
func (t trial) winner(candidates int, rate func(candidate int) float64) int {
	const finalists = 2
	best, challengers := make([]float64, candidates), []int{}
	for i := 1; i < candidates; i++ {
		challengers = append(challengers, i)
	}
	for heat := 0; heat < t.heats && len(challengers) > finalists; heat++ {
		for _, i := range challengers {
			best[i] = max(best[i], rate(i))
		}
	}
	slices.SortStableFunc(challengers, func(a, b int) int { return cmp.Compare(best[b], best[a]) })
	challengers = challengers[:min(len(challengers), finalists)]

	ratios := make([][]float64, candidates)
	for range t.finals {
		standard := rate(0)
		for _, i := range challengers {
			ratios[i] = append(ratios[i], rate(i)/standard)
		}
	}
	winner, margin := 0, 0.0
	for _, i := range challengers {
		wins := 0
		for _, ratio := range ratios[i] {
			if ratio >= winningMargin {
				wins++
			}
		}
		// The win must show in more than two thirds of the runs.
		if median := stats.Median(ratios[i]); 3*wins > 2*t.finals && median > margin {
			winner, margin = i, median
		}
	}
	return winner
}
