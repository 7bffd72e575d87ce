package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// counts is one run under callgrind.
type counts struct {
	// counted is the part that stands for that many iterations, and whole includes the set-up.
	counted, whole callgrind.Trace
	iterations     float64
}

// instruction is one that ran, with its counts for an iteration.
type instruction struct {
	site symbols.Site
	instr.Class
	causes.Instruction
	loop         int // as in causes.Location
	checksBounds bool
	copies       bool // it is the first of those that copy a large value

	loaded, stored float64
	fetched        roofline.Traffic // by read misses
	allocated      roofline.Traffic // by write misses
	writtenBack    roofline.Traffic
}

// counter makes one run under callgrind.
type counter func(context.Context, callgrind.Run) (counts, error)

// addCounts calls count once for each cache, but not for an outer one that holds all the workload's memory.
// With a footprint of 0, that is not known.
func (s *Surveyor) addCounts(ctx context.Context, e *evidence, footprint int64, count counter) error {
	all, errs := make([]counts, len(s.caches)), make([]error, len(s.caches))
	var runs sync.WaitGroup
	free := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, cache := range s.caches {
		// The margin is for sets that fill unevenly.
		if i > 0 && footprint > 0 && footprint < cache.Size()*3/4 {
			all[i] = counts{iterations: 1}
			continue
		}
		free <- struct{}{}
		runs.Go(func() {
			all[i], errs[i] = count(ctx, callgrind.Run{Cache: cache, Flow: i == 0})
			<-free
		})
	}
	runs.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return e.readCounts(all, s.caches)
}

// readCounts leaves e without code if it fails.
func (e *evidence) readCounts(all []counts, caches []callgrind.Cache) error {
	e.ranAnywhere = all[0].whole
	if err := e.decode(all[0]); err != nil {
		e.code = nil
		return err
	}
	e.markLoops()
	for i, in := range e.code {
		in.At = e.locate(in.site)
		e.link(i, all[0])
	}
	for i, cache := range caches {
		e.addTraffic(all[i], cache)
	}
	e.dropHousekeeping()
	e.markRepeats(all[0])
	e.markOverhead()
	e.markCopies()
	return nil
}

// decode fails if more than a trace of what ran cannot be classed, since the counts would be too low.
func (e *evidence) decode(c counts) error {
	const tolerated = 0.01
	var executed, unknown, worst float64
	var example string
	for _, at := range slices.SortedFunc(maps.Keys(c.counted), symbols.Site.Compare) {
		events := c.counted[at]
		if events.Executed == 0 {
			continue
		}
		class, err := e.classify(at)
		in := newInstruction(at, class, events, c.iterations)
		if executed += in.Executed; err != nil {
			if unknown += in.Executed; in.Executed > worst {
				frame := e.Frames(at)[0]
				worst, example = in.Executed, fmt.Sprintf("%v, in %s", err, frame.Function)
				if frame.File != "" {
					example += " (" + frame.Position() + ")"
				}
			}
		}
		e.code = append(e.code, in)
	}
	if share := unknown / executed; share > tolerated {
		return fmt.Errorf("%.0f%% of its instructions cannot be classed, most often %s", 100*share, example)
	} else if share > tolerated/10 {
		e.notef("%.2g%% of its instructions could not be classed and are not counted, most often %s.", 100*share, example)
	}
	return nil
}

func newInstruction(at symbols.Site, class instr.Class, events *callgrind.Events, iterations float64) *instruction {
	in := &instruction{site: at, Class: class, fetched: roofline.Traffic{}, allocated: roofline.Traffic{}, writtenBack: roofline.Traffic{}}
	in.Instruction.Instruction = pipeline.Instruction{
		Op:          class.Flow,
		Place:       at.Address,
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
func (e *evidence) link(i int, c counts) {
	in := e.code[i]
	in.Next = pipeline.Nowhere
	if after := in.site.Plus(int64(in.Length)); i+1 < len(e.code) && (in.Length == 0 || e.code[i+1].site == after) {
		in.Next = i + 1
	}
	if in.Control == instr.Straight || in.Control == instr.Return {
		return
	}
	taken := c.counted[in.site].Taken
	for _, to := range slices.SortedFunc(maps.Keys(taken), symbols.Site.Compare) {
		in.Taken = append(in.Taken, pipeline.Edge{To: e.indexOf(to), Count: taken[to] / c.iterations})
	}
	// callgrind tells of no jump to the very next block.
	if len(taken) == 0 && in.Control != instr.Branch && (in.Branches || in.Calls) {
		in.Taken = []pipeline.Edge{{To: e.indexOf(in.site.Plus(in.Offset)), Count: in.Executed}}
	}
}

// addTraffic counts useful bytes as the roofs do: lines that reads fetch, and
// lines written back, but no write-allocate. Write-backs are capped at what was
// stored, since more than that is the set-up's dirty data.
func (e *evidence) addTraffic(c counts, cache callgrind.Cache) {
	total := c.counted.Total()
	credible := min(1, total.Writes/max(1, total.WriteBacks))
	// In a steady state each line that a write brings in goes back. The rest are the first touches of a young heap.
	steady := min(1, total.WriteBacks/max(1, total.WriteMisses))
	level := slices.Index(pipeline.FarLevels(), cache.Behind)
	for _, in := range e.code {
		events := cmp.Or(c.counted[in.site], &callgrind.Events{})
		bytes := float64(cache.Line) / c.iterations
		in.fetched[cache.Behind], in.writtenBack[cache.Behind] = events.ReadMisses*bytes, credible*events.WriteBacks*bytes
		in.allocated[cache.Behind] = steady * events.WriteMisses * bytes
		serve(&in.ReadMisses, level, events.ReadMisses*bytes/pipeline.LineBytes)
		serve(&in.WriteMisses, level, steady*events.WriteMisses*bytes/pipeline.LineBytes)
	}
	if cache.Guessed {
		e.notef("The host declares no size for the cache in front of %s, so %s was simulated; --cache corrects that.",
			cache.Behind, bytesize.Format(cache.Size()))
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
func (e *evidence) dropHousekeeping() {
	shares := causes.SharesOutside(instructionsOf(e.code), func(function string) bool {
		isTimer := func(prefix string) bool { return strings.HasPrefix(function, prefix) }
		return causes.IsHousekeeping(function) || slices.ContainsFunc([]string{
			"testing.(*B).StartTimer", "testing.(*B).StopTimer", "testing.(*B).ResetTimer",
			"runtime.ReadMemStats", "runtime.readmemstats_m", "runtime.stopTheWorld", "runtime.startTheWorld",
		}, isTimer)
	})
	for _, in := range e.code {
		share := shares[in.Function()]
		in.Scale(share)
		in.loaded, in.stored = share*in.loaded, share*in.stored
		for level := range in.fetched {
			in.fetched[level] *= share
			in.allocated[level] *= share
			in.writtenBack[level] *= share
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
