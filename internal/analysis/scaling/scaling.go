// Package scaling says why a workload with several threads is not faster on more CPUs. It reads only evidence.
//
// The times on 1, 2, 4 … CPUs say how much is lost. The rest says where: the profile and the runtime's records of
// waits show locks and channels, and the addresses in timer samples show the cache lines that CPUs take from each other.
// A share is always one of the time of all the CPUs that the workload could have had, busy or idle.
package scaling

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Input is what is known of a workload on the most CPUs.
type Input struct {
	*evidence.Parallel
	Program *evidence.Program
	Profile causes.NativeRun
	StackOf func(evidence.Stack) causes.Stack
	// IsBalanced says that each goroutine takes more work whenever it has none, as those of RunParallel do.
	IsBalanced bool
	// Sleeps is how often a program's threads gave up their CPUs. It is 0 for a benchmark.
	Sleeps float64
	// OfBandwidth is its traffic with RAM as a share of what those CPUs can move. HostSpeedup is
	// what they give to arithmetic that shares nothing. Either is 0 if it is not known.
	OfBandwidth, HostSpeedup float64
}

// Result is a study's.
type Result struct {
	Speedups record.Speedups
	// Contests starts with the greatest. It has only those that cost time.
	Contests []record.Contest
	// Stalled leads from where samples landed to the places that belong there: the instruction that had waited for another CPU's line.
	Stalled map[evidence.PlaceID]evidence.Stack
	// SharesNothing is false if that is not known.
	SharesNothing bool
}

// study is an input, and what follows from it for every step.
type study struct {
	Input
	tuned   tuning.Scaling
	classes causes.Classifier
	cpus    int
	// available is the nanoseconds of all CPUs in the profile.
	available float64
	subjects  map[causes.Frame]string
}

// Study takes evidence with at least two points.
func Study(in Input, tuned tuning.Scaling) Result {
	last := in.Points[len(in.Points)-1]
	s := &study{Input: in, tuned: tuned, classes: causes.NewClassifier(), cpus: last.CPUs, subjects: map[causes.Frame]string{}}
	s.available = max(1, in.Profile.CPU, in.Profile.Wall*(float64(s.cpus)-last.Taken))
	for id, name := range in.Subjects {
		s.subjects[in.Program.Frames[id]] = name
	}
	r := Result{Speedups: speedupsOf(in.Points)}
	top, good := r.Speedups.Points[len(in.Points)-1], tuned.Good*r.Speedups.Possible
	switch {
	case float64(s.cpus)-last.Taken < tuned.FewestCPUs && top.Speedup >= good:
		r.Speedups.Holder = record.HeldByOthers
	case top.Speedup >= good:
		r.Speedups.Holder, r.SharesNothing = record.NotHeld, true
	default:
		s.findHolder(&r)
	}
	return r
}

// speedupsOf pairs the rounds where it can, since a host changes between them.
func speedupsOf(points []evidence.Point) (s record.Speedups) {
	one, last := points[0], points[len(points)-1]
	for _, p := range points {
		var ratios []float64
		for round, nanos := range p.Nanos {
			if len(p.Nanos) == len(one.Nanos) {
				ratios = append(ratios, one.Nanos[round]/nanos)
			} else {
				ratios = append(ratios, stats.Median(one.Nanos)/nanos)
			}
		}
		// The figure is that of the medians, so that a reader can work it out from the times.
		speedup := stats.Median(one.Nanos) / stats.Median(p.Nanos)
		s.Points = append(s.Points, record.ScalingPoint{
			CPUs: p.CPUs, Nanos: record.Tidy(stats.Median(p.Nanos)), Speedup: record.Tidy(speedup),
			Low: record.Tidy(min(speedup, stats.Quantile(ratios, 0.25))), High: record.Tidy(max(speedup, stats.Quantile(ratios, 0.75))),
		})
	}
	const least = 0.1 // of a CPU, which any program gets
	s.Possible = record.Tidy(min(max(least, float64(last.CPUs)-last.Taken)/max(least, 1-one.Taken), float64(last.CPUs)))
	return s
}

// findHolder is for a workload that falls short.
func (s *study) findHolder(r *Result) {
	lines := s.readLines()
	s.unifyNames(lines)
	locks := s.readLocks(lines)
	idle := s.readIdleTime(locks)
	contests, shards := s.contestsOf(lines, locks)
	r.Contests, r.Stalled = contests, lines.stalled()
	r.SharesNothing = s.Memory != nil && len(contests) == 0 && shards.Share < s.tuned.Least

	speedups, top := &r.Speedups, r.Speedups.Points[len(r.Speedups.Points)-1]
	holders := slices.Concat([]holder{shards, s.collector(idle)}, idle.holders())
	var ofContests float64
	for _, c := range contests {
		ofContests += c.Share
	}
	if len(contests) > 0 {
		first := contests[0]
		holders = append(holders, holder{Holder: record.Holder(first.Kind), Share: first.Share, Name: first.Name, Position: first.Parties[0].Position})
	}
	// No holder can have cost more than was lost, and one with a small part of that is not the reason.
	const leastPart = 1.0 / 3
	lost := 1 - top.Speedup/speedups.Possible
	weight := func(h holder) float64 {
		switch h.Holder {
		case record.HeldByGC:
			return s.tuned.Allocating * h.Share
		case record.HeldByLock, record.HeldByWord, record.HeldByLine: // which stands for them all
			return ofContests
		}
		return h.Share
	}
	chief := slices.MaxFunc(holders, func(a, b holder) int { return cmp.Compare(weight(a), weight(b)) })
	switch {
	case weight(chief) >= max(s.tuned.Least, leastPart*lost) && (s.OfBandwidth < s.tuned.Good || chief.Share >= lost):
	case s.OfBandwidth >= s.tuned.Good:
		chief = holder{Holder: record.HeldByRAM, Share: s.OfBandwidth}
	case len(contests) > 0:
		chief = holders[len(holders)-1]
	case s.HostSpeedup > 0 && top.Speedup >= s.tuned.Good*s.HostSpeedup:
		chief, speedups.Possible = holder{Holder: record.HeldByHost}, record.Tidy(s.HostSpeedup)
	case top.High >= s.tuned.Good*speedups.Possible:
		chief = holder{Holder: record.HeldByTheNoise}
	default:
		chief = holder{Holder: record.HeldByUnknown}
	}
	chief.Points, chief.Possible, chief.Share = speedups.Points, speedups.Possible, record.Tidy(chief.Share)
	*speedups = chief
}

// holder is a candidate, without its points.
type holder = record.Speedups

// running yields the profile's stacks with their shares.
func (s *study) running(yield func(causes.Sample, float64) bool) {
	var count float64
	for _, sample := range s.Profile.Samples {
		count += sample.Count
	}
	for _, sample := range s.Profile.Samples {
		if !yield(sample, sample.Count/count*s.Profile.CPU/s.available) {
			return
		}
	}
}

// use is [evidence.Use] for a stack of package causes.
type use struct {
	evidence.Call
	causes.Frame
}

func useIn(stack causes.Stack) (u use) {
	for _, frame := range stack.Frames {
		if !u.Passes(frame) {
			u.Frame = frame
			break
		}
	}
	return u
}

// tally adds up amounts by key. It keeps the order in which those came, so that ties always fall the same way.
type tally[K comparable] struct {
	keys    []K
	amounts map[K]float64
	total   float64
}

func (t *tally[K]) add(key K, amount float64) {
	if t.amounts == nil {
		t.amounts = map[K]float64{}
	}
	if _, isKnown := t.amounts[key]; !isKnown {
		t.keys = append(t.keys, key)
	}
	t.amounts[key] += amount
	t.total += amount
}

// ranked returns the keys, the greatest first.
func (t *tally[K]) ranked() []K {
	return slices.SortedStableFunc(slices.Values(t.keys), func(a, b K) int { return cmp.Compare(t.amounts[b], t.amounts[a]) })
}

// top returns the zero key if there is none.
func (t *tally[K]) top() (key K) {
	if len(t.keys) == 0 {
		return key
	}
	return t.ranked()[0]
}

// effective returns how many keys there would be if all had the same amount.
func (t *tally[K]) effective() float64 {
	var squares float64
	for _, key := range t.keys {
		squares += t.amounts[key] * t.amounts[key]
	}
	if squares == 0 {
		return 0
	}
	return t.total * t.total / squares
}
