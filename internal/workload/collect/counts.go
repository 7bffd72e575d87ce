package collect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// cacheRun is what the run for one cache gave.
type cacheRun struct {
	callgrind.Cache
	// trace is nil for a cache that holds all the workload's memory.
	trace callgrind.Trace
	cold  bool
}

// setCounts takes all but the misses from the first run.
func (r *recorder) setCounts(runs []cacheRun, iterations int) {
	counts, flow := &evidence.Counts{Iterations: iterations}, runs[0].trace
	for _, run := range runs {
		counts.Caches = append(counts.Caches,
			evidence.Cache{Size: run.Size(), Line: run.Line, Behind: run.Behind, Guessed: run.Guessed, Cold: run.cold})
	}
	for _, at := range slices.SortedFunc(maps.Keys(flow), symbols.Site.Compare) {
		events := flow[at]
		if events.Executed == 0 {
			continue
		}
		in := evidence.Instruction{
			At: r.place(at), Executed: events.Executed, Reads: events.Reads, Writes: events.Writes, Mispredicts: events.Mispredicts,
			Misses: missesAt(at, runs), ChecksBounds: r.checksBounds(at, flow),
		}
		r.addCode(in.At, at)
		if entry := r.Program.Places[in.At].Entry; entry != 0 { // which has the function's declaration
			r.place(symbols.Site{Object: at.Object, Address: entry})
		}
		for _, to := range slices.SortedFunc(maps.Keys(events.Taken), symbols.Site.Compare) {
			in.Taken = append(in.Taken, evidence.Jump{To: r.place(to), Count: events.Taken[to]})
		}
		counts.Instructions = append(counts.Instructions, in)
	}
	r.Counts = counts
}

func missesAt(at symbols.Site, runs []cacheRun) (misses []evidence.Misses) {
	for _, run := range runs {
		events := cmp.Or(run.trace[at], &callgrind.Events{})
		misses = append(misses, evidence.Misses{Reads: events.ReadMisses, Writes: events.WriteMisses, WriteBacks: events.WriteBacks})
	}
	for len(misses) > 0 && misses[len(misses)-1] == (evidence.Misses{}) {
		misses = misses[:len(misses)-1]
	}
	return misses
}

var outOfBounds = regexp.MustCompile(`^runtime\.(?:go)?[pP]anic(?:Bounds|Index|Slice)|^core::panicking::panic_bounds_check`)

// checksBounds looks down the way that a branch never went, which the evidence will not have.
func (r *recorder) checksBounds(at symbols.Site, ran callgrind.Trace) bool {
	class, _ := instr.Decode(r.Arch, r.table.Code(at))
	return class.Flow.Control == instr.Branch && (r.panicsSoon(at.Plus(class.Offset), ran) || r.panicsSoon(at.Plus(int64(class.Length)), ran))
}

func (r *recorder) panicsSoon(at symbols.Site, ran callgrind.Trace) bool {
	const soon = 8 // instructions
	for i := 0; i < soon && ran.Executed(at) == 0; i++ {
		class, err := instr.Decode(r.Arch, r.table.Code(at))
		switch {
		case err != nil, class.Flow.Control == instr.Branch, class.Stops && !class.Branches:
			return false
		case class.Calls:
			name, _ := r.table.Function(at.Plus(class.Offset))
			return outOfBounds.MatchString(name)
		case class.Branches:
			at = at.Plus(class.Offset)
		default:
			at = at.Plus(int64(class.Length))
		}
	}
	return false
}
