package callgrind

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// Events is what happened at an instruction. Misses and write-backs are the simulated last cache's.
type Events struct {
	Executed, Reads, Writes             float64
	ReadMisses, WriteMisses, WriteBacks float64
	Mispredicts                         float64
	// Taken counts its jumps and calls, by where they went.
	Taken map[symbols.Site]float64
}

// Add adds all but the jumps.
func (e *Events) Add(other *Events) {
	e.Executed += other.Executed
	e.Reads += other.Reads
	e.Writes += other.Writes
	e.ReadMisses += other.ReadMisses
	e.WriteMisses += other.WriteMisses
	e.WriteBacks += other.WriteBacks
	e.Mispredicts += other.Mispredicts
}

func (e *Events) take(to symbols.Site, count float64) {
	if e.Taken == nil {
		e.Taken = map[symbols.Site]float64{}
	}
	e.Taken[to] += count
}

// Trace is the events of some part of a run.
type Trace map[symbols.Site]*Events

func (t Trace) at(site symbols.Site) *Events {
	if t[site] == nil {
		t[site] = &Events{}
	}
	return t[site]
}

// Add adds another part.
func (t Trace) Add(other Trace) {
	for site, e := range other {
		t.at(site).Add(e)
		for to, count := range e.Taken {
			t[site].take(to, count)
		}
	}
}

// takeOff leaves no count below 0.
func (t Trace) takeOff(other Trace) {
	lower := func(count *float64, by float64) { *count = max(0, *count-by) }
	for site, less := range other {
		e := t[site]
		if e == nil {
			continue
		}
		lower(&e.Executed, less.Executed)
		lower(&e.Reads, less.Reads)
		lower(&e.Writes, less.Writes)
		lower(&e.ReadMisses, less.ReadMisses)
		lower(&e.WriteMisses, less.WriteMisses)
		lower(&e.WriteBacks, less.WriteBacks)
		lower(&e.Mispredicts, less.Mispredicts)
		e.Mispredicts = min(e.Mispredicts, e.Executed)
		for to, count := range less.Taken {
			if e.take(to, -count); e.Taken[to] <= 0 {
				delete(e.Taken, to)
			}
		}
	}
}

// TakeMisses replaces its misses by those of another run, scaled to how often each instruction ran, since two runs need not be alike.
func (t Trace) TakeMisses(other Trace) {
	for site, e := range t {
		from := cmp.Or(other[site], &Events{})
		scale := e.Executed / cmp.Or(from.Executed, 1)
		e.ReadMisses, e.WriteMisses, e.WriteBacks = scale*from.ReadMisses, scale*from.WriteMisses, scale*from.WriteBacks
	}
}

// Clone returns a copy that shares nothing with it.
func (t Trace) Clone() Trace {
	clone := Trace{}
	clone.Add(t)
	return clone
}

// Total adds up all instructions.
func (t Trace) Total() (total Events) {
	for _, e := range t {
		total.Add(e)
	}
	return total
}

// Executed is 0 for an instruction that did not run.
func (t Trace) Executed(site symbols.Site) float64 { return cmp.Or(t[site], &Events{}).Executed }

// Read reads one of the files that callgrind writes.
func Read(path string) (Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parse(file)
}

type parser struct {
	trace          Trace
	columns        []string
	object, callee string
	// pending is a call or a jump, whose source the next line gives.
	pending *transfer
}

type transfer struct {
	to    symbols.Site
	count float64
}

func parse(dump io.Reader) (Trace, error) {
	p := &parser{trace: Trace{}}
	lines := bufio.NewScanner(dump)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		if err := p.add(lines.Text()); err != nil {
			return nil, fmt.Errorf("callgrind's output: %q: %w", lines.Text(), err)
		}
	}
	return p.trace, lines.Err()
}

func (p *parser) add(line string) error {
	switch key, value, _ := strings.Cut(line, "="); {
	case strings.HasPrefix(line, "0x"):
		return p.addCosts(strings.Fields(line))
	case key == "ob":
		p.object = value
	case key == "cob":
		p.callee = value
	case key == "calls", key == "jump", key == "jcnd":
		counts, target, _ := strings.Cut(strings.TrimSpace(value), " ")
		taken, _, _ := strings.Cut(counts, "/") // a branch also gives how often it ran
		numbers, err := parseNumbers(taken, target)
		if err != nil {
			return err
		}
		p.pending = &transfer{symbols.Site{Object: cmp.Or(p.callee, p.object), Address: numbers[1]}, float64(numbers[0])}
		p.callee = ""
	case strings.HasPrefix(line, "events: "):
		p.columns = strings.Fields(line)
	}
	return nil
}

func parseNumbers(fields ...string) (numbers []uint64, err error) {
	numbers = make([]uint64, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		numbers[i], err = strconv.ParseUint(fields[i], 0, 64)
	}
	return numbers, err
}

func (p *parser) addCosts(fields []string) error {
	numbers, err := parseNumbers(fields...)
	if err != nil {
		return err
	}
	e := p.trace.at(symbols.Site{Object: p.object, Address: numbers[0]})
	if p.pending != nil { // any costs are the callee's
		e.take(p.pending.to, p.pending.count)
		p.pending = nil
		return nil
	}
	// Trailing zeros are left out.
	column := func(name string) float64 {
		if i := slices.Index(p.columns, name); i > 0 && i < len(numbers) {
			return float64(numbers[i])
		}
		return 0
	}
	e.Add(&Events{
		Executed: column("Ir"), Reads: column("Dr"), Writes: column("Dw"),
		ReadMisses: column("DLmr"), WriteMisses: column("DLmw"),
		WriteBacks:  column("DLdmr") + column("DLdmw") + column("ILdmr"),
		Mispredicts: column("Bcm") + column("Bim"),
	})
	return nil
}
