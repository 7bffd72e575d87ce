package measure

import (
	"context"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// The margins within which two kernels' quiet chunks tie. Each is well above
// the noise, so that a host picks the same kernel every time.
const (
	ownMargin = 0.01 // in what a core owns
	l3Margin  = 0.03 // beside other tenants' use of the cache
)

// fallbackMargin is for a kernel that had no quiet chunks to show. What is fastest
// beside a busy sibling is often not what is fastest alone.
const fallbackMargin = 0.2

// trial is the effort that goes into picking among the kernels that fit a case.
// In each heat of a contest, every kernel that can still win runs once.
type trial struct {
	run time.Duration
	// quietChunks is what a challenger needs to win on those, and patience how long to go on for them.
	quietChunks int
	patience    time.Duration

	// The rest is for contests that go by delivered rates, as at RAM.
	heats, leastHeats int
	deliveredMargin   float64
}

func (p *Plan) trial() trial {
	if p.Options.Quick || p.Options.SampleTime < DefaultSampleTime/4 {
		return trial{
			run: 1200 * time.Microsecond, quietChunks: 10, patience: 150 * p.Options.SampleTime,
			heats: 4, leastHeats: 1, deliveredMargin: fallbackMargin,
		}
	}
	return trial{
		run: 1500 * time.Microsecond, quietChunks: 30, patience: 5 * time.Second,
		heats: 20, leastHeats: 4, deliveredMargin: 0.08,
	}
}

// estimate takes most kernels to drop out early.
func (t trial) estimate(candidates int) time.Duration {
	return time.Duration(t.heats*candidates) * t.run / 3
}

// contest picks one kernel for the cases that do the same thing.
type contest struct {
	c        *Case
	margin   float64    // for quiet chunks; 0 if they do not count
	entrants []*entrant // in order of preference, the default first
	heats    int
}

type entrant struct {
	*binding
	quiet []quiet.Tally // by worker
	// relative holds its delivered rate in each heat, over the default's in that heat.
	relative []float64
}

// chooseKernels binds each case to its kernel.
func (s *Session) chooseKernels(ctx context.Context) error {
	type work struct {
		task           task.Name
		level          roofline.Level
		workers, first int
	}
	var contests []*contest
	byWork, byCase := map[work]*contest{}, map[*Case]*contest{}
	for _, c := range s.Cases {
		if !c.hasTrial() {
			continue
		}
		// Short of RAM, what is best for one core is best for each of many.
		tried := *c
		if c.Name.Level != roofline.RAM {
			tried.Workers = c.Workers[:1]
		}
		key := work{c.task, c.Name.Level, len(tried.Workers), c.Workers[0].CPU}
		if byWork[key] == nil {
			byWork[key] = s.newContest(&tried)
			contests = append(contests, byWork[key])
		}
		byCase[c] = byWork[key]
	}
	s.hold(ctx, contests)
	for _, c := range s.Cases {
		if err := ctx.Err(); err != nil {
			return err
		}
		kernel := c.candidates[0]
		if decided := byCase[c]; decided != nil {
			kernel = decided.winner(s.trial()).kernel
		}
		s.bound[c] = s.bind(c, kernel)
	}
	return ctx.Err()
}

func (c *Case) hasTrial() bool {
	switch {
	case len(c.candidates) == 1:
		return false
	case c.tier() == record.Curve, c.tier() == record.Deep:
		// A curve is easier to read when one kernel draws all of it, unless it is held to the roof.
		return c.Name.Family == record.Intensity
	}
	return true
}

func (s *Session) newContest(c *Case) *contest {
	k := &contest{c: c}
	switch {
	case !s.probes(c) || c.Name.Level == roofline.RAM:
	case c.Name.Level == roofline.L3 && c.tier() != record.Main:
		k.margin = fallbackMargin // these depend on the pages that a run gets
	case c.Name.Level == roofline.L3:
		k.margin = l3Margin
	default:
		k.margin = ownMargin
	}
	for _, kernel := range c.candidates {
		k.entrants = append(k.entrants, &entrant{binding: s.bind(c, kernel), quiet: make([]quiet.Tally, len(c.Workers))})
	}
	return k
}

// hold takes the contests at RAM one by one. The others take turns, so that a busy spell
// of a sibling costs each a few heats and none all of them.
func (s *Session) hold(ctx context.Context, contests []*contest) {
	t := s.trial()
	var open []*contest
	for _, k := range contests {
		if k.margin > 0 {
			open = append(open, k)
			continue
		}
		for k.heats < t.heats && len(k.entrants) > 1 && ctx.Err() == nil {
			s.runHeat(ctx, k)
		}
		s.putDataBack(k.c)
	}
	for start := time.Now(); len(open) > 0 && time.Since(start) < t.patience && ctx.Err() == nil; {
		for _, k := range open {
			s.runHeat(ctx, k)
		}
		open = slices.DeleteFunc(open, func(k *contest) bool { return k.isSettled(t) })
	}
}

func (s *Session) runHeat(ctx context.Context, k *contest) {
	t := s.trial()
	rates := make([]float64, len(k.entrants))
	// Each heat starts with another kernel, since the first pays for what ran before.
	for turn := range k.entrants {
		i := (turn + k.heats) % len(k.entrants)
		rates[i] = s.measure(ctx, k.entrants[i].binding, t.run/6, t.run, k.entrants[i].quiet).perNanosecond.total
	}
	k.record(rates, t)
}

// record takes a heat's delivered rates, and drops the challengers that plainly cannot win.
func (k *contest) record(rates []float64, t trial) {
	k.heats++
	if slices.Contains(rates, 0) {
		return
	}
	for i, e := range k.entrants {
		e.relative = append(e.relative, rates[i]/rates[0])
	}
	standard, scores := k.entrants[0], k.quietScores()
	left := []*entrant{standard}
	for i, e := range k.entrants {
		var canWin bool
		if k.margin == 0 {
			canWin = k.heats < t.leastHeats || stats.Quantile(e.relative, 0.75) >= 1+t.deliveredMargin
		} else {
			canWin = !e.quiet[0].Enough() || !standard.quiet[0].Enough() || scores[i] > scores[0]*(1+k.margin/2)
		}
		if canWin && e != standard {
			left = append(left, e)
		}
	}
	k.entrants = left
}

func (k *contest) isSettled(t trial) bool {
	lacksChunks := func(e *entrant) bool { return e.quiet[0].Rated() < t.quietChunks }
	return len(k.entrants) == 1 || !slices.ContainsFunc(k.entrants, lacksChunks)
}

// winner returns the default if that ties with the best, and else the first kernel that is closer still.
func (k *contest) winner(t trial) *entrant {
	scores, margin := k.quietScores(), k.margin
	switch {
	case k.margin == 0:
		scores, margin = k.deliveredScores(), t.deliveredMargin
	case slices.Contains(scores, 0):
		scores, margin = k.deliveredScores(), fallbackMargin
	case !k.isSettled(t):
		margin *= 3
	}
	best := slices.Max(scores)
	if scores[0]*(1+margin) >= best {
		return k.entrants[0]
	}
	return k.entrants[slices.IndexFunc(scores, func(score float64) bool { return score*(1+margin/2) >= best })]
}

// quietScores are per cycle, since the clock wanders by more than kernels differ.
// A kernel whose wide vectors lower the clock by more than that pays for it.
// One with too few quiet chunks scores 0.
func (k *contest) quietScores() []float64 {
	const wander = 0.95
	scores, clocks := make([]float64, len(k.entrants)), make([]float64, len(k.entrants))
	for i, e := range k.entrants {
		if perNanosecond, perCycle := e.quiet[0].Rates(); e.quiet[0].Enough() {
			scores[i], clocks[i] = perCycle*float64(e.work[0]), perNanosecond/perCycle
		}
	}
	for i, clock := range clocks {
		if fastest := slices.Max(clocks); clock < wander*fastest {
			scores[i] *= clock / fastest
		}
	}
	return scores
}

// deliveredScores are what each kernel reached in two heats of three, so that luck picks nothing.
func (k *contest) deliveredScores() []float64 {
	scores := make([]float64, len(k.entrants))
	for i, e := range k.entrants {
		if len(e.relative) > 1 {
			scores[i] = stats.Quantile(e.relative, 1.0/3)
		}
	}
	return scores
}
