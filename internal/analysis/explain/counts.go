package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// instruction is one that ran, with its counts for an iteration.
type instruction struct {
	site  site
	entry uint64 // of its function
	// counted is how often it ran in all the iterations.
	counted float64
	instr.Class
	causes.Instruction
	loop         int // as in causes.Location
	checksBounds bool
	copies       bool // it is the first of those that copy a large value

	loaded, stored float64
	links          []link
}

// link is an instruction's bytes to and from a level behind a cache.
type link struct {
	level roofline.Level
	// fetched is by read misses, and allocated by write misses.
	fetched, allocated, writtenBack float64
}

// isBeside reports whether two are in one function.
func (in *instruction) isBeside(other *instruction) bool {
	return in.site.object == other.site.object && in.entry == other.entry
}

// readCounts leaves it without code if there are none that can be used.
func (r *Report) readCounts() {
	counts := r.Evidence.Counts
	if counts == nil {
		if gap := r.Evidence.GapIn(evidence.Counting); gap != nil {
			r.note(NotCounted{Why: gap.Reason})
		}
		return
	}
	counted := slices.Clone(counts.Instructions)
	slices.SortStableFunc(counted, func(a, b evidence.Instruction) int {
		return siteOf(&r.recorded.Places[a.At]).compare(siteOf(&r.recorded.Places[b.At]))
	})
	if r.Problem = r.decode(counted); r.Problem != nil {
		r.code = nil
		r.note(NotCounted{Why: r.Problem.Error()})
		return
	}
	if r.Uncounted = false; counts.StoppedAfter > 0 && !r.Cut {
		r.Cut = true
		r.note(CountingStopped{After: counts.StoppedAfter})
	}
	r.markLoops()
	for i, in := range r.code {
		in.At = r.locate(counted[i].At)
		r.link(i, counted[i].Taken, float64(counts.Iterations))
	}
	for i := range counts.Caches {
		r.addTraffic(counted, i)
	}
	r.dropHousekeeping()
	r.markOverhead()
	r.markCopies()
}

// decode fails if more than a trace of what ran cannot be classed, since the counts would be too low.
func (r *Report) decode(counted []evidence.Instruction) error {
	iterations, tolerated := float64(r.Evidence.Counts.Iterations), r.limits.MostUnclassed
	var executed, unknown, worst float64
	var example string
	known := map[string]instr.Class{} // most instructions have the bytes of an earlier one
	for _, events := range counted {
		place := &r.recorded.Places[events.At]
		class, isKnown := known[string(place.Code)]
		var err error
		if !isKnown {
			if class, err = instr.Decode(r.arch, place.Code); err == nil {
				known[string(place.Code)] = class
			}
		}
		in := newInstruction(place, class, events, iterations)
		in.Repeated = iterations >= r.limits.Often && repeatsExactly(events, iterations)
		if executed += in.Executed; err != nil {
			if unknown += in.Executed; in.Executed > worst {
				frame := r.framesOf(place)[0]
				worst, example = in.Executed, fmt.Sprintf("%v, in %s", err, frame.Function)
				if frame.File != "" {
					example += " (" + frame.Position() + ")"
				}
			}
		}
		r.code = append(r.code, in)
	}
	if share := unknown / executed; share > tolerated {
		return fmt.Errorf("%.0f%% of its instructions cannot be classed, most often %s", 100*share, example)
	} else if share > tolerated/10 {
		r.note(Unclassed{Share: share, Example: example})
	}
	return nil
}

// repeatsExactly tells a branch that goes each way equally often in every iteration, as it does when they have one input.
func repeatsExactly(branch evidence.Instruction, iterations float64) bool {
	isUneven := func(jump evidence.Jump) bool { return math.Mod(jump.Count, iterations) != 0 }
	return math.Mod(branch.Executed, iterations) == 0 && !slices.ContainsFunc(branch.Taken, isUneven)
}

func newInstruction(place *evidence.Place, class instr.Class, events evidence.Instruction, iterations float64) *instruction {
	in := &instruction{site: siteOf(place), entry: place.Entry, counted: events.Executed, Class: class, checksBounds: events.ChecksBounds}
	in.Instruction.Instruction = pipeline.Instruction{
		Op:          class.Flow,
		Place:       place.Address,
		Executed:    events.Executed / iterations,
		Mispredicts: events.Mispredicts / iterations,
	}
	loads, stores := events.Executed, events.Executed
	if class.Repeats {
		// valgrind runs it once for each element, as a jump to itself.
		loads, stores = events.Reads, events.Writes
		starts := max(1, events.Executed-max(loads, stores))
		in.Executed, in.Mispredicts, in.StringBytes = starts/iterations, 0, max(loads, stores)*float64(class.Stored)/starts
	}
	in.loaded, in.stored = loads*float64(class.Loaded)/iterations, stores*float64(class.Stored)/iterations
	return in
}

// link finds where control went from an instruction.
func (p *program) link(i int, taken []evidence.Jump, iterations float64) {
	in := p.code[i]
	in.Next = pipeline.Nowhere
	if after := in.site.plus(int64(in.Length)); i+1 < len(p.code) && (in.Length == 0 || p.code[i+1].site == after) {
		in.Next = i + 1
	}
	if in.Control == instr.Straight || in.Control == instr.Return {
		return
	}
	for _, jump := range taken {
		in.Taken = append(in.Taken, pipeline.Edge{To: p.indexOf(siteOf(&p.recorded.Places[jump.To])), Count: jump.Count / iterations})
	}
	// callgrind tells of no jump to the very next block.
	if len(taken) == 0 && in.Control != instr.Branch && (in.Branches || in.Calls) {
		in.Taken = []pipeline.Edge{{To: p.indexOf(in.site.plus(in.Offset)), Count: in.Executed}}
	}
}

// addTraffic counts useful bytes as the roofs do: lines that reads fetch, and
// lines written back, but no write-allocate. Write-backs are capped at what was
// stored, since more than that is the set-up's dirty data.
func (r *Report) addTraffic(counted []evidence.Instruction, index int) {
	var writes, writeBacks, writeMisses float64
	for _, events := range counted {
		if writes += events.Writes; index < len(events.Misses) {
			writeBacks += events.Misses[index].WriteBacks
			writeMisses += events.Misses[index].Writes
		}
	}
	credible := min(1, writes/max(1, writeBacks))
	// In a steady state each line that a write brings in goes back. The rest are the first touches of a young heap.
	steady := min(1, writeBacks/max(1, writeMisses))
	cache := r.Evidence.Counts.Caches[index]
	level, bytes := slices.Index(pipeline.FarLevels(), cache.Behind), float64(cache.Line)/float64(r.Evidence.Counts.Iterations)
	for i, in := range r.code {
		var misses evidence.Misses
		if index < len(counted[i].Misses) {
			misses = counted[i].Misses[index]
		}
		in.links = append(in.links, link{cache.Behind, misses.Reads * bytes, steady * misses.Writes * bytes, credible * misses.WriteBacks * bytes})
		serve(&in.ReadMisses, level, misses.Reads*bytes/pipeline.LineBytes)
		serve(&in.WriteMisses, level, steady*misses.Writes*bytes/pipeline.LineBytes)
	}
	if cache.Guessed {
		r.note(CacheGuessed{Cache: cache})
	}
	if cache.Cold {
		r.note(CacheCold{Cache: cache})
	}
}

// serve moves some misses on to a level, from the last one before it that had any.
func serve(misses *pipeline.ByLevel, level int, lines float64) {
	for nearer := level - 1; nearer >= 0; nearer-- {
		if misses[nearer] > 0 {
			misses[nearer] = max(0, misses[nearer]-lines)
			break
		}
	}
	misses[level] = lines
}

// dropHousekeeping takes out what the timer and the runtime do by the clock, which valgrind slows down.
func (p *program) dropHousekeeping() {
	shares := causes.SharesOutside(instructionsOf(p.code), func(function string) bool {
		isTimer := func(prefix string) bool { return strings.HasPrefix(function, prefix) }
		return causes.IsHousekeeping(function) || slices.ContainsFunc([]string{
			"testing.(*B).StartTimer", "testing.(*B).StopTimer", "testing.(*B).ResetTimer", "testing.rlCountingBegins",
			"runtime.ReadMemStats", "runtime.readmemstats_m", "runtime.stopTheWorld", "runtime.startTheWorld",
		}, isTimer)
	})
	for _, in := range p.code {
		share := shares[in.Function()]
		in.Scale(share)
		in.loaded, in.stored = share*in.loaded, share*in.stored
		for i, l := range in.links {
			in.links[i] = link{l.level, share * l.fetched, share * l.allocated, share * l.writtenBack}
		}
	}
}

func instructionsOf(code []*instruction) []causes.Instruction {
	all := make([]causes.Instruction, len(code))
	for i, in := range code {
		all[i] = in.Instruction
	}
	return all
}
