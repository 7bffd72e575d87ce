package measure

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/curve"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// PlanHere plans a run on this host. Where that declares no cache sizes, or such that a working set would
// lie in another level than its name says, the sizes come from a sweep of latency.
func PlanHere(ctx context.Context, options Options) (*Plan, error) {
	host := topology.Detect()
	plan, err := NewPlan(host, options)
	if err != nil {
		return nil, err
	}
	sweep := func(effort sweepEffort) []curve.Level { return sweepLatency(ctx, host, plan.Options, effort) }
	if hasGuessedCaches(withOverrides(host, options.Caches)) {
		host = withProbed(host, sweep(wholeSweep(0)))
	} else if options.Caches, host = resize(plan, sweep); maps.Equal(options.Caches, plan.Options.Caches) {
		return plan, ctx.Err()
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return NewPlan(host, options)
}

// sweepEffort is how far a sweep goes, and how much it must be trusted.
type sweepEffort struct {
	upTo   int64
	length time.Duration // as Options.SampleTime
	rounds int
	// quietUpTo is the size up to which only quiet figures count. A busy sibling can take most of L1 and L2.
	quietUpTo int64
}

func wholeSweep(quietUpTo int64) sweepEffort {
	return sweepEffort{upTo: math.MaxInt64, length: 20 * time.Millisecond, rounds: 3, quietUpTo: quietUpTo}
}

func hasGuessedCaches(host *topology.Host) bool {
	return slices.ContainsFunc(host.Caches, func(c topology.Cache) bool {
		return c.Confidence == topology.Fallback && c.Kind != topology.Instruction
	})
}

// sweepLatency returns no levels where it cannot run. The sizes that the plan has then stand.
func sweepLatency(ctx context.Context, host *topology.Host, options Options, effort sweepEffort) []curve.Level {
	plan, err := NewPlan(host, Options{Bench: "Sweep/kind=latency", SampleTime: effort.length, CPU: options.CPU, Budget: options.Budget})
	if err != nil {
		return nil
	}
	plan.Cases = slices.DeleteFunc(plan.Cases, func(c *Case) bool { return c.Name.Bytes > effort.upTo })
	s, err := Open(ctx, plan, io.Discard)
	if err != nil {
		return nil
	}
	defer s.release()
	bytes, nanos := make([]float64, len(s.Cases)), make([]float64, len(s.Cases))
	for range effort.rounds {
		for i, c := range s.Cases {
			for _, m := range s.Sample(ctx, c, 1) {
				counts := m.Unit == record.NsPerLoad.Quiet() || m.Unit == record.NsPerLoad && (c.Name.Bytes > effort.quietUpTo || !s.probes(c))
				// Noise only ever adds latency, so the least is the best guess.
				if counts && (nanos[i] == 0 || m.Value < nanos[i]) {
					bytes[i], nanos[i] = float64(c.Name.Bytes), m.Value
				}
			}
		}
	}
	if ctx.Err() != nil || slices.Contains(nanos, 0) {
		return nil
	}
	return curve.Fit(bytes, nanos)
}

// withProbed gives the undeclared caches the sizes found, marked as inferred.
func withProbed(host *topology.Host, levels []curve.Level) *topology.Host {
	sizes := map[roofline.Level]int64{}
	for i := 0; i < min(len(levels)-1, 3); i++ {
		if c := host.CacheOf(host.Allowed[0], i+1); c == nil || c.Confidence == topology.Fallback {
			sizes[record.Levels()[i]] = int64(levels[i].Bytes) / minWorkingSet * minWorkingSet
		}
	}
	probed := withOverrides(host, sizes)
	if len(sizes) > 0 {
		probed.Warnings = append(slices.Clone(host.Warnings),
			"The host does not declare its cache sizes, so a short probe on one core inferred them. "+
				"They vary from run to run; --cache LEVEL=SIZE fixes them.")
	}
	return probed
}

// resize returns the cache sizes to plan with, and the host with a warning for each that it has added. A brief sweep
// looks for a working set in the wrong level, and a whole one must confirm that, since runs with other sizes do not compare.
func resize(plan *Plan, sweep func(sweepEffort) []curve.Level) (map[roofline.Level]int64, *topology.Host) {
	sizes, host, footprints := map[roofline.Level]int64{}, *plan.declared, plan.footprints()
	maps.Copy(sizes, plan.Options.Caches)
	if len(footprints) == 0 {
		return sizes, &host
	}
	brief := sweepEffort{upTo: slices.Max(slices.Collect(maps.Values(footprints))) * 3 / 2, length: minSampleTime, rounds: 1}
	const briefTries = 3 // a neighbour spoils one now and then
	for range briefTries {
		if eachLiesInItsLevel(footprints, sweep(brief)) {
			return sizes, &host
		}
	}
	levels := sweep(wholeSweep(max(footprints[roofline.L1], footprints[roofline.L2])))
	declared := slices.DeleteFunc(record.CacheLevels(), func(level roofline.Level) bool {
		return host.CacheOf(*plan.Options.CPU, record.CacheNumber(level)) == nil
	})
	// With a level more or less than the host declares, nothing says which is which.
	if len(levels) != len(declared)+1 || eachLiesInItsLevel(footprints, levels) {
		return sizes, &host
	}
	for i, level := range declared {
		const agreement = 2
		size, measured := host.CacheOf(*plan.Options.CPU, i+1).Size, roundSize(levels[i].Bytes)
		isFarOff := max(float64(size)/levels[i].Bytes, levels[i].Bytes/float64(size)) >= agreement
		if _, isGiven := sizes[level]; !isGiven && measured >= 2*minWorkingSet && isFarOff {
			sizes[level] = measured
			host.Warnings = append(slices.Clone(host.Warnings), fmt.Sprintf("The working sets are sized for an %s of %s, as measured. The host declares %s.",
				level, bytesize.Format(measured), bytesize.Format(size)))
		}
	}
	return sizes, &host
}

// footprints returns the most that any case keeps in each of the first worker's caches, but for those that the user has sized.
func (p *Plan) footprints() map[roofline.Level]int64 {
	footprints := map[roofline.Level]int64{}
	for _, c := range p.Cases {
		level := c.Name.Level
		cache := p.declared.CacheOf(*p.Options.CPU, record.CacheNumber(level))
		if cache == nil || p.Options.Caches[level] > 0 {
			continue
		}
		var bytes int64
		for _, w := range c.Workers {
			if slices.Contains(cache.CPUs, w.CPU) {
				bytes += w.Bytes - w.l2Share*min(1, bytes) // each further core brings its own L2
			}
		}
		if bytes > 0 {
			footprints[level] = max(footprints[level], bytes)
		}
	}
	return footprints
}

func eachLiesInItsLevel(footprints map[roofline.Level]int64, levels []curve.Level) bool {
	const doubt = 1.5 // of a measured size
	for level, bytes := range footprints {
		i := record.CacheNumber(level) - 1
		if i >= len(levels) || levels[i].Bytes > 0 && doubt*levels[i].Bytes < float64(bytes) || i > 0 && levels[i-1].Bytes > float64(bytes) {
			return false
		}
	}
	return true
}

// roundSize goes to the nearest power of two, so that most runs on a host get the same.
func roundSize(bytes float64) int64 { return 1 << (bits.Len64(uint64(bytes*math.Sqrt2)) - 1) }
