package collect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

const (
	// shortestPeriod is no multiple of a usual timer's. A sample costs a VM some microseconds.
	shortestPeriod = 211 * time.Microsecond
	// enoughMoments show a line with a hundredth of the time, and keep the evidence to a few megabytes.
	enoughMoments = 10_000
)

// RegisterSampler is like [perfevent.SampleRegisters].
type RegisterSampler func(cpus []int, period time.Duration, mask uint64, run func() (pid int)) ([]perfevent.Moment, error)

// sampleAddresses makes some runs that together take about that much CPU time. isTimed is asked after each.
func (r *recorder) sampleAddresses(c *Collector, runs int, cpuTime time.Duration, run func() (pid int), isTimed func(time.Duration) bool) error {
	mask, period := instr.PerfRegisters(r.Arch), max(shortestPeriod, cpuTime/enoughMoments)
	if mask == 0 || r.Arch != runtime.GOARCH {
		return fmt.Errorf("this machine cannot sample the registers of %s", r.Arch)
	}
	var moments []perfevent.Moment
	for range runs {
		more, err := c.SampleRegisters(c.Machine.Allowed, period, mask, run)
		if err != nil {
			return err
		}
		moments = append(moments, slices.DeleteFunc(more, func(m perfevent.Moment) bool { return !isTimed(m.Time) })...)
	}
	if len(moments) == 0 {
		return errors.New("its run had no sample")
	}
	lineBytes := 64
	if len(c.caches) > 0 {
		lineBytes = int(c.caches[0].Line)
	}
	r.Parallel.Memory = r.memoryOf(moments, period, lineBytes)
	return nil
}

// addressReader turns samples into touches.
type addressReader struct {
	*recorder
	functions map[symbols.Site]*instr.Function
	// biases is how far each object lies from where its file has it.
	biases  map[string]uint64
	workers map[uint64]int
	// lastSeen is the addresses that a worker's instruction was last seen to use.
	lastSeen map[workersInstruction][2]uint64
}

type workersInstruction struct {
	worker int
	symbols.Site
}

// sighting is an access near a sample.
type sighting struct {
	instr.Access
	moment *perfevent.Moment
	worker int
	biases map[string]uint64 // of its process
}

// memoryOf takes samples in the order of their times.
func (r *recorder) memoryOf(moments []perfevent.Moment, period time.Duration, lineBytes int) *evidence.Memory {
	a := &addressReader{
		recorder: r, functions: map[symbols.Site]*instr.Function{}, biases: map[string]uint64{},
		workers: map[uint64]int{}, lastSeen: map[workersInstruction][2]uint64{},
	}
	byLine := map[uint64][]sighting{}
	for i := range moments {
		for _, s := range a.sightingsAt(&moments[i]) {
			byLine[s.Address/uint64(lineBytes)] = append(byLine[s.Address/uint64(lineBytes)], s)
		}
	}
	m := &evidence.Memory{Samples: len(moments), LineBytes: lineBytes, Alone: a.alone(moments, period, r.Parallel.Points[len(r.Parallel.Points)-1].CPUs)}
	accesses := map[string]int{}
	for _, line := range slices.Sorted(maps.Keys(byLine)) {
		seen := byLine[line]
		if !slices.ContainsFunc(seen, func(s sighting) bool { return s.worker != seen[0].worker }) ||
			!slices.ContainsFunc(seen, func(s sighting) bool { return s.Writes }) {
			continue
		}
		seen = slices.DeleteFunc(seen, func(s sighting) bool {
			global, _ := a.globalAt(s)
			return global.IsRuntimes
		})
		for _, s := range seen[:min(len(seen), evidence.MostTouches-len(m.Touches))] {
			m.Touches = append(m.Touches, evidence.Touch{
				Access: a.accessOf(m, accesses, s), Address: s.Address, Worker: s.worker, CPU: s.moment.CPU,
				Tick: int((s.moment.Time - moments[0].Time) / period), Awaited: s.Awaited,
			})
		}
	}
	return m
}

func (a *addressReader) leafOf(m *perfevent.Moment) symbols.Site {
	return a.table.SiteAt(cmp.Or(m.Places[0].File, madeAtRunTime), m.Places[0].Offset)
}

func (a *addressReader) sightingsAt(m *perfevent.Moment) (sightings []sighting) {
	leaf, values := a.leafOf(m), instr.ValuesFromPerf(a.Arch, m.Registers)
	if bias, isKnown := a.biases[leaf.Object]; isKnown && bias != m.Address-leaf.Address && a.table.IsGo(leaf.Object) { // in another run
		a.biases = map[string]uint64{}
	}
	a.biases[leaf.Object] = m.Address - leaf.Address
	// Goroutines move between threads. Assembly may use their register for something else, and then the thread must do.
	identity := uint64(m.Thread)
	if entry := a.table.Frames(leaf)[0]; a.table.IsGo(leaf.Object) && !entry.IsAssembly() {
		identity = values[instr.GoroutineRegister(a.Arch)]
	}
	if _, isKnown := a.workers[identity]; !isKnown {
		a.workers[identity] = len(a.workers)
	}
	worker := a.workers[identity]
	for _, access := range a.functionAt(leaf).AccessesAround(leaf.Address, &values, a.biases[leaf.Object]) {
		// A load can overwrite its own base. If it has kept to one address, that will do.
		key := workersInstruction{worker, symbols.Site{Object: leaf.Object, Address: access.At}}
		switch last := a.lastSeen[key]; {
		case access.Address != 0:
			a.lastSeen[key] = [2]uint64{access.Address, last[0]}
		case last[0] == last[1]:
			access.Address = last[0]
		}
		const firstPage = 4096 // where only the address of a path that was not taken can lie
		if access.Address >= firstPage {
			sightings = append(sightings, sighting{access, m, worker, a.biases})
		}
	}
	return sightings
}

func (a *addressReader) functionAt(at symbols.Site) *instr.Function {
	entry, code := a.table.FunctionCode(at)
	if a.functions[entry] == nil {
		a.functions[entry] = instr.DecodeFunction(a.Arch, entry.Address, code)
	}
	return a.functions[entry]
}

// stackAt returns a sample's, with another instruction of its function in the first place.
func (a *addressReader) stackAt(m *perfevent.Moment, instruction uint64) evidence.Stack {
	stack := evidence.Stack{a.place(symbols.Site{Object: a.leafOf(m).Object, Address: instruction})}
	callAt := func(p perfevent.Place) symbols.Site {
		return a.table.SiteAt(cmp.Or(p.File, madeAtRunTime), p.Offset).Plus(-1)
	}
	isInALock := func(at symbols.Site) bool {
		function, _ := a.table.Function(at)
		return evidence.PrimitiveOf(function) != 0
	}
	// The kernel follows frame pointers, which neither a leaf nor the C library keeps.
	if leaf := a.leafOf(m); !a.functionAt(leaf).Calls || !a.table.IsGo(leaf.Object) && isInALock(leaf) {
		at := slices.IndexFunc(m.Returns, func(p perfevent.Place) bool { return !isInALock(callAt(p)) })
		if at >= 0 && !slices.Contains(m.Places[1:], m.Returns[at]) {
			stack = append(stack, a.place(callAt(m.Returns[at])))
		}
	}
	for _, caller := range m.Places[1:] {
		stack = append(stack, a.place(callAt(caller)))
	}
	return stack
}

func (a *addressReader) globalAt(s sighting) (m symbols.Member, found bool) {
	for _, object := range slices.Sorted(maps.Keys(s.biases)) {
		if m, found = a.table.GlobalAt(symbols.Site{Object: object, Address: s.Address - s.biases[object]}); found {
			break
		}
	}
	return m, found
}

// accessOf returns the index of a sighting's, which it adds if it is new.
func (a *addressReader) accessOf(m *evidence.Memory, known map[string]int, s sighting) int {
	member, isGlobal := a.globalAt(s)
	stack := a.stackAt(s.moment, s.At)
	key := fmt.Sprint(stack, member)
	if _, isKnown := known[key]; !isKnown {
		if !isGlobal {
			member = a.nameAccess(stack, s.Access)
		}
		known[key] = len(m.Accesses)
		m.Accesses = append(m.Accesses, evidence.Access{
			Stack: stack, Bytes: s.Bytes, Writes: s.Writes, Atomic: s.Atomic, Adds: s.Adds,
			Name: member.Name, Within: member.Within, Offset: member.Offset,
		})
	}
	if access, landed := &m.Accesses[known[key]], a.place(a.leafOf(s.moment)); s.Awaited && !slices.Contains(access.Landed, landed) {
		access.Landed = append(access.Landed, landed)
	}
	return known[key]
}

// alone returns the samples that have those of few other CPUs just before or after them.
func (a *addressReader) alone(moments []perfevent.Moment, period time.Duration, cpus int) (lone []evidence.Lone) {
	indexes := map[string]int{}
	for i := range moments {
		m, busy := &moments[i], map[int]bool{moments[i].CPU: true}
		for _, step := range []int{-1, 1} {
			for j := i + step; j >= 0 && j < len(moments) && (moments[j].Time-m.Time).Abs() < 3*period/2; j += step {
				busy[moments[j].CPU] = true
			}
		}
		if 2*len(busy) > cpus {
			continue
		}
		stack := a.stackAt(m, a.leafOf(m).Address)
		l := evidence.Lone{Stack: stack, InMain: a.isInMain(m, stack)}
		key := fmt.Sprint(l)
		if _, isKnown := indexes[key]; !isKnown {
			indexes[key], lone = len(lone), append(lone, l)
		}
		lone[indexes[key]].Idle += float64(cpus-len(busy)) / float64(len(busy))
	}
	return lone
}

func (a *addressReader) isInMain(m *perfevent.Moment, stack evidence.Stack) bool {
	if !a.Program.Objects[a.Program.Places[stack[0]].Object].IsGo {
		return m.InFirstThread
	}
	return slices.ContainsFunc(stack, func(id evidence.PlaceID) bool {
		frames := a.Program.Places[id].Frames
		function := a.Program.Frames[frames[len(frames)-1]].Function
		return function == "runtime.main" || strings.HasPrefix(function, "testing.(*B).runN")
	})
}
