package survey

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const (
	leastShare     = 0.02 // of time or of instructions, for a part to be listed
	mostParts      = 40
	otherPathShare = 0.1
	undecodedShare = 0.01
)

// findings is one benchmark's survey.
type findings struct {
	record.Survey
	timing  *timing
	total   record.Part
	threads int

	program   *program
	code      []*instruction // by object and address
	executed  float64
	samples   float64
	functions map[site][]*instruction // by entry
}

func (f *findings) notef(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func analyse(p *program, timed *timing, counted counts, caches []cache) (*findings, error) {
	f := &findings{
		Survey: record.Survey{Benchmark: timed.Name, Parts: []record.Part{}},
		timing: timed, program: p, functions: map[site][]*instruction{},
	}
	if err := f.classify(counted); err != nil {
		return nil, err
	}
	for i, simulated := range caches {
		f.addTraffic(counted.traces[i], counted.iterations, simulated)
	}
	f.addTime(counted.traces[0])
	f.total = tally(f.code)
	f.Instructions = f.total.Instructions
	for _, in := range f.code {
		f.WritePercent += 100 * in.writtenBack[roofline.RAM] / max(1, f.total.Bytes[roofline.RAM])
	}
	f.WritePercent = tidy(f.WritePercent)
	f.noteChildren()
	f.findParts()
	f.compareWithDeclared()
	if counted.traces[0].spans > 1 {
		f.notef("It stops and starts its timer, and the counts include some of the runtime's work for that.")
	}
	if f.threads = int(math.Ceil(timed.busyCores - 0.4)); f.threads > 1 {
		f.notef("It kept %.1f cores busy. The simulation gives all threads one core's caches, so the traffic beyond L1 is rough.", timed.busyCores)
	}
	if record.MainDType(f.total.Ops) == "" {
		f.notef("It does no arithmetic, so it has no place on a roofline.")
	}
	return f, nil
}

// classify fails if more than a trace of what ran cannot be classed, since the counts would be too low.
func (f *findings) classify(counted counts) error {
	timed := counted.traces[0].timed
	var unknown, worst float64
	var example string
	for _, at := range slices.SortedFunc(maps.Keys(timed), compareSites) {
		name, entry := f.program.function(at)
		if strings.HasPrefix(name, timerMethod) {
			continue
		}
		class, err := f.program.classify(at)
		e := timed[at]
		in := &instruction{
			site: at, Class: class, executed: e.executed / counted.iterations,
			fetched: roofline.Traffic{}, writtenBack: roofline.Traffic{},
		}
		loads, stores := e.executed, e.executed
		if class.Repeats {
			loads, stores = e.reads, e.writes
		}
		in.loaded = loads * float64(class.Loaded) / counted.iterations
		in.stored = stores * float64(class.Stored) / counted.iterations
		if err != nil {
			if unknown += in.executed; in.executed > worst {
				worst, example = in.executed, fmt.Sprintf("%v, in %s (%s)", err, name, f.program.position(at))
			}
		}
		f.code, f.executed = append(f.code, in), f.executed+in.executed
		f.functions[site{at.object, entry}] = append(f.functions[site{at.object, entry}], in)
	}
	if share := unknown / f.executed; share > undecodedShare {
		return fmt.Errorf("%.0f%% of its instructions cannot be classed, most often %s", 100*share, example)
	} else if unknown > 0 {
		f.notef("%.2g%% of its instructions could not be classed and are not counted, most often %s.",
			100*share, example)
	}
	return nil
}

func compareSites(a, b site) int {
	return cmp.Or(strings.Compare(a.object, b.object), cmp.Compare(a.address, b.address))
}

// addTraffic counts useful bytes as the roofs do: lines that reads fetch, and
// lines written back, but no write-allocate. Write-backs are capped at what was
// stored, since more than that is the set-up's dirty data.
func (f *findings) addTraffic(t *trace, iterations float64, simulated cache) {
	perLine := float64(simulated.line) / iterations
	var mostDirtied, writtenBack float64
	for _, in := range f.code {
		if e := t.timed[in.site]; e != nil {
			in.fetched[simulated.behind], in.writtenBack[simulated.behind] = e.readMisses*perLine, e.writeBacks*perLine
			mostDirtied, writtenBack = mostDirtied+e.writes*perLine, writtenBack+e.writeBacks*perLine
		}
	}
	if writtenBack > mostDirtied {
		for _, in := range f.code {
			in.writtenBack[simulated.behind] *= mostDirtied / writtenBack
		}
	}
	if simulated.guessed {
		f.notef("The host declares no size for the cache in front of %s, so %s was simulated; --cache corrects that.",
			simulated.behind, bytesize.Format(simulated.size()))
	}
}

// addTime gives each profile sample to its instruction. Samples in set-up are
// dropped. Samples in code that never ran under valgrind show another code path.
func (f *findings) addTime(t *trace) {
	strays := map[string]float64{}
	var stray float64
	for _, s := range f.timing.samples {
		at := site{f.program.main, s.address}
		i, found := slices.BinarySearchFunc(f.code, at,
			func(in *instruction, at site) int { return compareSites(in.site, at) })
		switch {
		case found:
			f.code[i].samples += float64(s.count)
			f.samples += float64(s.count)
		case !t.anywhere[at] && !isHousekeeping(s.function):
			strays[s.function] += float64(s.count)
			stray += float64(s.count)
		}
	}
	if f.samples += stray; stray > otherPathShare*f.samples {
		busiest := slices.MaxFunc(slices.Sorted(maps.Keys(strays)),
			func(a, b string) int { return cmp.Compare(strays[a], strays[b]) })
		f.OtherPath = true
		f.notef("The counted run took another code path than the timed one: %.0f%% of the time was in code that did not run under valgrind, "+
			"mostly in %s. valgrind hides AVX-512 and other recent extensions, so the width, the FMA share and the bytes are those of the fallback.",
			100*stray/f.samples, path.Base(busiest))
	}
}

func (f *findings) findParts() {
	type group struct {
		parts []record.Part
		rank  float64
	}
	var groups []group
	for _, entry := range slices.SortedFunc(maps.Keys(f.functions), compareSites) {
		code := f.functions[entry]
		name, _ := f.program.function(code[0].site)
		name = name[strings.LastIndexByte(strings.SplitN(name, "[", 2)[0], '/')+1:]
		whole, rank := f.part(name, entry, code)
		if rank < leastShare {
			continue
		}
		g := group{[]record.Part{whole}, rank}
		for _, l := range findLoops(code, entry.address) {
			if part, rank := f.part("loop in "+name, l.header.site, l.own); rank >= leastShare {
				g.parts = append(g.parts, part)
			}
		}
		groups = append(groups, g)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.rank, a.rank) })
	for _, g := range groups {
		f.Parts = append(f.Parts, g.parts...)
	}
	f.Parts = f.Parts[:min(len(f.Parts), mostParts)]
}

// part also returns the greater of its shares of the time and of the instructions.
func (f *findings) part(name string, at site, code []*instruction) (part record.Part, rank float64) {
	var executed, samples float64
	for _, in := range code {
		executed, samples = executed+in.executed, samples+in.samples
	}
	part = tally(code)
	part.Name = fmt.Sprintf("%.200s", name)
	part.Position = f.program.position(at)
	part.TimeShare = tidy(samples / max(1, f.samples))
	return part, max(part.TimeShare, executed/f.executed)
}

// compareWithDeclared points out where the benchmark's own roofline.Work is off.
func (f *findings) compareWithDeclared() {
	compare := func(unit string, counted, tolerance float64) {
		if declared := stats.Median(f.timing.Values(unit)); declared > 0 && math.Abs(counted/declared-1) > tolerance {
			f.notef("It declares %.4g %s, and %.4g were counted.", declared, unit, counted)
		}
	}
	for _, dtype := range record.AllDTypes() {
		compare(dtype.Unit(), f.total.Ops[dtype], 0.01)
	}
	for _, level := range record.Levels() {
		compare(level.Unit(), f.total.Bytes[level], 0.1)
	}
}
