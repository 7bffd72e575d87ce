package measure

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Differences between kernels, as logarithms.
const (
	// farBehind is more than a busy sibling changes the order of two kernels by.
	farBehind = 0.25
	// badPlace is what a kernel can lose by where its working set lies, or by a passing state of the core.
	badPlace = 0.05
)

// trial is the effort that goes into picking among the kernels that fit a case.
// In each round of a contest, every kernel that can still win runs once.
type trial struct {
	// run is a kernel's least time in a round.
	run time.Duration
	// rounds is the most that give scores, and patience how long to go on for quiet ones.
	rounds   int
	patience time.Duration
}

func (p *Plan) trial() trial {
	if p.Options.Quick || p.Options.SampleTime <= quickSampleTime {
		return trial{run: time.Millisecond / 2, rounds: leastScores, patience: 130 * p.Options.SampleTime}
	}
	return trial{run: time.Millisecond, rounds: 9, patience: 3 * time.Second}
}

// estimate takes most kernels to drop out early.
func (t trial) estimate(candidates int) time.Duration {
	return time.Duration(max(t.rounds/2, leastScores)*candidates) * t.run
}

// contest picks one kernel for the cases that do the same thing.
type contest struct {
	c *Case
	// byQuiet says that it goes by quiet chunks. What is fastest beside a busy sibling is often not what is fastest alone.
	// At RAM, other tenants move a rate far more than that, and only kernels that run side by side can be compared.
	byQuiet bool
	// isOfL3 says that kernels which tie in one state of the cache may differ in another, so a tie never ends it early.
	isOfL3   bool
	entrants []*entrant // in order of preference, the default first
	rounds   int
}

type entrant struct {
	*binding
	// quiet is per cycle, since the clock wanders by more than kernels differ. delivered is per nanosecond.
	quiet, delivered scores
	clocks           []float64 // in its quiet chunks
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
		// Short of RAM, what is best for one core is best for each of many. At RAM
		// it nearly is, which will do for a quick run, unless string instructions compete.
		tried := *c
		if c.Name.Level != roofline.RAM || s.Options.Quick && c.byString == "" {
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
		if decided := byCase[c]; decided != nil {
			s.bound[c] = s.bind(c, decided.winner().kernel)
			s.bound[c].inheritPlace(decided.winner().binding)
		} else {
			s.bound[c] = s.bind(c, c.candidates[0])
		}
	}
	return ctx.Err()
}

func (c *Case) hasTrial() bool {
	switch {
	case len(c.candidates) == 1, c.scatters: // whose kernels differ only in width, and less than their places do
		return false
	case c.tier() == record.Curve, c.tier() == record.Deep:
		// A curve is easier to read when one kernel draws all of it, unless it is held to the roof.
		return c.Name.Family == record.Intensity
	}
	return true
}

func (s *Session) newContest(c *Case) *contest {
	k := &contest{c: c, byQuiet: s.probes(c) && c.Name.Level != roofline.RAM, isOfL3: c.Name.Level == roofline.L3}
	for _, kernel := range c.candidates {
		k.entrants = append(k.entrants, &entrant{binding: s.bind(c, kernel)})
	}
	return k
}

// hold has the contests by quiet chunks take turns, so that a busy spell of a sibling costs each a few rounds
// and none all of them. The others fill those spells, one whole contest at a time.
func (s *Session) hold(ctx context.Context, contests []*contest) {
	t := s.trial()
	var own, shared, paired []*contest
	for _, k := range contests {
		switch {
		case !k.byQuiet:
			paired = append(paired, k)
		case k.isOfL3:
			shared = append(shared, k)
		default:
			own = append(own, k)
		}
	}
	holdNextPaired := func() {
		if len(paired) == 0 {
			return
		}
		for !paired[0].isOver(t) && ctx.Err() == nil {
			s.runRound(ctx, paired[0])
		}
		s.putDataBack(paired[0].c)
		paired = paired[1:]
	}
	s.holdInTurns(ctx, own, t.patience*2/3, holdNextPaired)
	for len(paired) > 0 {
		holdNextPaired()
	}
	// Nothing comes between these. An L3 that is not kept busy can slow down, and then hides how the kernels differ.
	s.holdInTurns(ctx, shared, t.patience/3, func() {})
}

func (s *Session) holdInTurns(ctx context.Context, open []*contest, patience time.Duration, whileBusy func()) {
	for start, turn := time.Now(), 0; len(open) > 0 && time.Since(start) < patience && ctx.Err() == nil; {
		// Those that make the roof come first, but the others get a turn in four.
		at := slices.IndexFunc(open, func(k *contest) bool { return k.c.tier() == record.Main })
		if turn++; at < 0 || turn%4 == 0 {
			at = 0
		}
		k := open[at]
		if wasQuiet := s.runRound(ctx, k); !wasQuiet {
			whileBusy()
		}
		if open = slices.Delete(open, at, at+1); !k.isOver(s.trial()) {
			open = append(open, k)
		}
	}
}

// runRound reports whether any kernel had enough quiet chunks for a score.
func (s *Session) runRound(ctx context.Context, k *contest) (wasQuiet bool) {
	rates, tallies := make([]float64, len(k.entrants)), make([]quiet.Tally, len(k.entrants))
	warm, run := k.c.warmUp.time, s.trial().run
	if k.byQuiet {
		const enoughChunks = 7
		run = max(run, team.TimeFor(enoughChunks))
	} else if k.rounds > 0 {
		warm = 0
	}
	fewest := len(slices.MinFunc(k.entrants, func(a, b *entrant) int { return len(a.quiet) - len(b.quiet) }).quiet)
	// Each round starts with another kernel, since the first pays for what ran before.
	for turn := range k.entrants {
		i := (turn + k.rounds) % len(k.entrants)
		if k.byQuiet && len(k.entrants[i].quiet) > fewest+1 { // quiet time is short, and the others need it more
			continue
		}
		k.entrants[i].sendTo(k.rounds)
		own := make([]quiet.Tally, len(k.c.Workers))
		rates[i], tallies[i] = s.measure(ctx, k.entrants[i].binding, warm, run, own).perNanosecond.total, own[0]
		warm, wasQuiet = 0, wasQuiet || own[0].Rated() >= leastScores
	}
	k.record(rates, tallies)
	return wasQuiet
}

// record takes a round's delivered rates and quiet chunks, and drops the kernels that have lost.
func (k *contest) record(rates []float64, tallies []quiet.Tally) {
	k.rounds++
	for i, e := range k.entrants {
		if !slices.Contains(rates, 0) {
			e.delivered = append(e.delivered, math.Log(rates[i]))
		}
		if tallies[i].Rated() >= leastScores {
			perNanosecond, perCycle := tallies[i].Rates()
			e.quiet, e.clocks = append(e.quiet, math.Log(perCycle*float64(e.work[0]))), append(e.clocks, perNanosecond/perCycle)
		}
	}
	r, delivered := k.race(), k.deliveredRace()
	var left []*entrant
	for i, e := range k.entrants {
		// Quiet time is too short to spend on a kernel that is far behind even beside a sibling.
		gap, _ := delivered.behind(i)
		isFarBehind := gap > farBehind && delivered.hasLost(i) && i != r.leader() && i > 0
		// In L3, the first scores may all be from before a change of its state that the leader has met.
		hasLost := r.hasLost(i) && (!k.isOfL3 || len(e.quiet) >= 2*leastScores)
		if !hasLost && !isFarBehind || i == 0 && k.mayBeBadlyPlaced(r) {
			left = append(left, e)
		}
	}
	k.entrants = left
}

// mayBeBadlyPlaced reports whether the preferred kernel trails by so little that it may yet lead in another place.
func (k *contest) mayBeBadlyPlaced(r race) bool {
	gap, _ := r.behind(0)
	return k.byQuiet && k.entrants[0].movable != nil && gap > tie && gap < badPlace
}

func (k *contest) isOver(t trial) bool {
	r := k.race()
	if !k.byQuiet {
		return r.isDecided() || k.rounds >= t.rounds
	}
	return len(k.entrants) == 1 || r.isDecided() && !k.isOfL3 && !k.mayBeBadlyPlaced(r) || r.fewest() >= t.rounds
}

func (k *contest) race() race {
	if k.byQuiet {
		return k.quietRace()
	}
	return k.deliveredRace()
}

// quietRace goes by each kernel's best place, which its samples will keep to.
// One whose wide vectors lower the clock, by more than that wanders, pays for it.
func (k *contest) quietRace() race {
	const wander = 0.95
	var fastest float64
	for _, e := range k.entrants {
		if len(e.clocks) >= leastScores {
			fastest = max(fastest, stats.Median(e.clocks))
		}
	}
	r := race{make([]scores, len(k.entrants)), 1}
	for i, e := range k.entrants {
		r.scores[i] = slices.Clone(e.quiet)
		if len(e.clocks) >= leastScores && stats.Median(e.clocks) < wander*fastest {
			for round := range r.scores[i] {
				r.scores[i][round] += math.Log(stats.Median(e.clocks) / fastest)
			}
		}
	}
	return r
}

// deliveredRace takes off what the host did to all of a round.
func (k *contest) deliveredRace() race {
	r := race{make([]scores, len(k.entrants)), 0.75}
	for round := range k.entrants[0].delivered {
		var mean float64
		for _, e := range k.entrants {
			mean += e.delivered[round] / float64(len(k.entrants))
		}
		for i, e := range k.entrants {
			r.scores[i] = append(r.scores[i], e.delivered[round]-mean)
		}
	}
	return r
}

// winner goes by each kernel's best quiet round where some have too few for a test. Those can only err low.
func (k *contest) winner() *entrant {
	const clearly = 0.01
	r := k.race()
	if r.fewest() >= leastScores {
		return k.entrants[r.winner()]
	}
	if delivered := k.deliveredRace(); len(r.scores[0]) == 0 {
		if gap, _ := delivered.behind(0); (gap > farBehind || k.isOfL3) && delivered.hasLost(0) {
			return k.entrants[delivered.winner()]
		}
	}
	best := 0
	for i, own := range r.scores {
		if k.byQuiet && len(r.scores[0]) > 0 && len(own) > 0 && r.level(i) > r.level(best)+clearly {
			best = i
		}
	}
	return k.entrants[best]
}
