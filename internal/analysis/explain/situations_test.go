package explain

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/dev/scenes"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// situation is a recording, edited to what real ones seldom show. Most come in pairs, on either side of one of the model's limits.
type situation struct {
	recording string
	edit      func(*evidence.Workload)
}

// Some instructions of x86-64.
const (
	move, add, floatAdd       = "\x48\x89\xc8", "\x48\x01\xc8", "\xf2\x0f\x58\xc1"
	vectorAdd, vectorMultiply = "\xc5\xfd\xfe\xc1", "\xc5\xfd\xf5\xc1"
	spare                     = "\x48\x89\xca" // a move that no other instruction here depends on
	// These go by RDI. A step needs its 32 bits after it.
	load, follow, step    = "\x48\x8b\x07", "\x48\x8b\x3f", "\x48\x81\xc7"
	checksum, invalid     = "\xf2\x48\x0f\x38\xf1\xc1", "\x06"
	wideLoad, wideSpill   = "\x0f\x10\x00", "\x0f\x11\x04\x24"
	wordSpill, wideReload = "\x48\x89\x04\x24", "\x0f\x10\x04\x24"
	takeSign              = "\x48\xc1\xe8\x3f"
)

func situations() map[string]situation {
	// The host of this recording has no costs of RAM.
	made := func(edits ...func(*evidence.Workload)) situation {
		return situation{"sort-SortInt1K-idle", func(w *evidence.Workload) {
			for _, edit := range edits {
				edit(w)
			}
		}}
	}
	mix := func(some int, one string, others int, other string) func(*evidence.Workload) {
		return loopOf(1, slices.Concat(slices.Repeat([]string{one}, some), slices.Repeat([]string{other}, others))...)
	}
	adds := mix(0, "", 20, add)
	lock := func(count int) func(*evidence.Workload) { return sampled(count, "sync.(*Mutex).Lock", "m.f") }
	slowLock := func(count int) func(*evidence.Workload) { return sampled(count, "sync.(*Mutex).lockSlow", "m.f") }
	send := func(count int) func(*evidence.Workload) { return sampled(count, "runtime.chansend1", "m.f") }
	fewSamples := func(w *evidence.Workload) { w.Profile.Samples[0].Count = 10 }
	scheduler := sampled(200, "runtime.findRunnable")
	all := map[string]situation{
		"empty-loop":                    made(mix(1, load, 10, move)),
		"too-long-to-be-empty":          made(mix(0, "", 19, move)),
		"uncounted-and-quick":           made(uncounted(0.5)),
		"uncounted-and-slower":          made(uncounted(1)),
		"some-float-arithmetic":         made(mix(3, floatAdd, 16, move)),
		"few-multiplies":                made(mix(2, vectorMultiply, 8, vectorAdd)),
		"many-multiplies":               made(mix(3, vectorMultiply, 6, vectorAdd)),
		"few-checksums":                 made(mix(1, checksum, 13, add)),
		"many-checksums":                made(mix(1, checksum, 6, add)),
		"few-unclassed":                 made(mix(1, invalid, 140, add)),
		"too-many-unclassed":            made(mix(1, invalid, 70, add)),
		"small-copy":                    made(mix(3, wideLoad, 3, wideSpill)),
		"large-copy":                    made(mix(6, wideLoad, 6, wideSpill)),
		"first-touches-of-RAM":          made(adds, byteFromRAMIn(3000)),
		"RAM-without-its-costs":         made(adds, byteFromRAMIn(1500)),
		"idle-scheduler":                made(adds, send(8), scheduler),
		"scheduler-beside-locks":        made(adds, send(18), scheduler),
		"free-lock":                     made(adds, lock(970), slowLock(30)),
		"contended-lock":                made(adds, lock(930), slowLock(70)),
		"wide-load-of-narrow-stores":    made(loopOf(1.5, wordSpill, wideReload, add)),
		"calls-that-have-rules":         made(adds, sampled(700, "regexp.MustCompile", "m.f"), sampled(700, "fmt.Sprint", "m.f"), sampled(700, "sort.Slice", "m.f")),
		"signed-division":               made(mix(1, takeSign, 19, add), halvesInALoop),
		"enough-samples-for-a-remedy":   made(adds, fewSamples, sampled(25, "fmt.Sprint", "m.f")),
		"too-few-samples-for-a-remedy":  made(adds, fewSamples, sampled(14, "fmt.Sprint", "m.f")),
		"mostly-in-a-dependency":        made(adds, sampled(2000, "example.com/lib.Work", "m.f")),
		"only-allocation":               made(loopOf(1, add), func(w *evidence.Workload) { w.Profile.Samples = nil }, sampled(500, "runtime.mallocgc", "m.f")),
		"cold-after-system-calls":       made(loopOf(1000, add), func(w *evidence.Workload) { w.Profile.Samples[0].Count = 16 }, sampled(144, "syscall.Read", "m.f")),
		"branch-counted-thrice":         made(branching(0.66, 3, 4000, 4)),
		"branch-that-is-learned":        made(branching(0.66, 6, 4000, 4)),
		"branch-too-slow-to-be-learned": made(branching(1.1, 6, 4000, 4)),
		"branch-with-too-much-to-learn": made(branching(0.66, 6, 24000, 4)),
		"end-of-a-short-loop":           made(branching(0.66, 6, 4500, 45)),
		"end-of-a-long-loop":            made(branching(0.66, 6, 4500, 90)),
		"stride-within-a-page":          made(striding(4.5, 3000)),
		"stride-over-pages":             made(striding(4.5, 6000)),
		"stride-in-far-slower-code":     made(striding(9, 6000)),
		"stream-with-some-of-the-time":  made(striding(0.33, 24)),
		"chase-mostly-hidden":           made(loopOf(2, follow), missesOfL1(1)),
		"chase-hardly-hidden":           made(loopOf(3.8, follow), missesOfL1(1)),
		"long-straight-code":            made(mix(1, add, 1000, move), mispredictsIn(0.3)),
		"longer-straight-code":          made(loopOf(0.1, slices.Repeat([]string{move}, 1600)...), mispredictsIn(0.3)),
		"beside-a-neighbour":            made(adds, func(w *evidence.Workload) { w.Timing.Width = 2.5 }),
		"chain-just-over-the-width":     made(loopOf(0.08, slices.Concat(slices.Repeat([]string{add}, 4), slices.Repeat([]string{spare}, 13))...)),
		"naps-beside-a-hypervisor":      made(adds, napsWhileTimeIsStolen),
		"command-beside-its-runtime":    {"command", keepsBusy(1.2)},
		"command-with-two-threads":      {"command", keepsBusy(1.3)},
		"first-run-longer-by-ticks":     {"command", runsFor(15*time.Millisecond, 0)},
		"first-run-longer-than-ticks":   {"command", runsFor(30*time.Millisecond, 0)},
		"first-run-thrice-as-long":      {"command", runsFor(time.Second, 300*time.Millisecond)},
		"command-with-usual-faults":     {"command", faultsFor(7 * time.Microsecond)},
		"command-with-long-faults":      {"command", faultsFor(14 * time.Microsecond)},
	}
	for name, scene := range parallelScenes() {
		all[name] = made(func(w *evidence.Workload) { *w = *scene.Workload() })
	}
	return all
}

func parallelScenes() map[string]scenes.Scene {
	counter := func(share float64, lines int) scenes.Step {
		return scenes.Step{Line: 10, Share: share, Name: "n", Does: scenes.Adds, At: scenes.AnyOf(lines, 64)}
	}
	lock := func(share float64) scenes.Step {
		return scenes.Step{Line: 10, Share: share, Name: "mu", Calls: []string{scenes.Lock}}
	}
	spinning := scenes.Step{Line: 10, Share: 0.3, Name: "mu", Calls: []string{scenes.LockSlow, scenes.Lock}}
	reader := func(share float64) scenes.Step {
		return scenes.Step{Line: 11, Share: share, Name: "limit", At: scenes.Word(8)}
	}
	allocating := scenes.Step{Line: 12, Share: 0.5, Calls: []string{"runtime.mallocgc"}}
	alone := func(sleeps int64) scenes.Scene {
		return scenes.Scene{CPUs: 2, Speedup: 1.2, Idle: 0.4, Alone: []scenes.Step{{Line: 20, Share: 1}}, Sleeps: sleeps}
	}
	two := func(speedup float64, steps ...scenes.Step) scenes.Scene {
		return scenes.Scene{CPUs: 2, Speedup: speedup, Steps: steps}
	}
	return map[string]scenes.Scene{
		"scales":                    two(1.7, counter(0.15, 1)),
		"word-with-little-time":     two(1.5, counter(0.07, 1)),
		"word-with-enough-time":     two(1.5, counter(0.15, 1)),
		"words-on-three-lines":      two(1, counter(0.5, 3)),
		"words-on-six-lines":        two(1, counter(0.5, 6)),
		"word-seldom-met":           {CPUs: 2, Speedup: 1, Ticks: 6, Steps: []scenes.Step{counter(1, 1)}},
		"word-too-seldom-met":       {CPUs: 2, Speedup: 1, Ticks: 3, Steps: []scenes.Step{counter(1, 1)}},
		"word-beside-a-busy-reader": two(0.5, counter(0.5, 1), reader(0.35)),
		"word-beside-a-reader":      two(0.5, counter(0.6, 1), reader(0.2)),
		"word-beside-allocation":    two(1, counter(0.35, 1), allocating),
		"word-beside-more-of-it":    two(1, counter(0.18, 1), allocating),
		"lock-held-briefly":         two(1, lock(0.03), spinning),
		"lock-held-long":            two(1, lock(0.014), spinning),
		"CPUs-mostly-taken":         {CPUs: 2, Speedup: 1.1, Taken: 0.9},
		"threads-seldom-asleep":     alone(350),
		"threads-often-asleep":      alone(700),
	}
}

// loopOf replaces a workload by one whose iteration is some instructions and a branch, each of that many nanoseconds.
func loopOf(nanosEach float64, body ...string) func(*evidence.Workload) {
	const iterations, entry = 1e6, 0x1000
	return func(w *evidence.Workload) {
		nanos := nanosEach * float64(len(body))
		*w = evidence.Workload{
			Name: "Loop", Arch: "amd64", Timing: evidence.Timing{Results: []string{fmt.Sprintf("BenchmarkLoop 1 %v ns/op", nanos)}},
			Profile: &evidence.Sampled{
				Iterations: int(1e9 / nanos), Wall: time.Second, User: time.Second, Samples: []evidence.Sample{{Stack: evidence.Stack{0}, Count: 1000}},
			},
			Counts:  &evidence.Counts{Iterations: iterations, Caches: []evidence.Cache{{Size: 32 << 10, Line: 64, Behind: roofline.RAM}}},
			Program: evidence.Program{Objects: []evidence.Object{{IsGo: true}}, Frames: []evidence.Frame{{Function: "m.f", File: "m.go", Line: 1, Own: true}}},
		}
		const branchIfUnequal = "\x75\x00"
		address := uint64(entry)
		for i, code := range append(slices.Clone(body), branchIfUnequal) {
			w.Program.Places = append(w.Program.Places, evidence.Place{Address: address, Entry: entry, Frames: []evidence.FrameID{0}, Code: []byte(code)})
			w.Counts.Instructions = append(w.Counts.Instructions, evidence.Instruction{At: evidence.PlaceID(i), Executed: iterations})
			address += uint64(len(code))
		}
		w.Counts.Instructions[len(body)].Taken = []evidence.Jump{{To: 0, Count: iterations - 1}}
	}
}

// branching is a chain whose iterations are all alike, with a mispredict in each so many trips.
func branching(nanosEach float64, iterations int, trips, tripsPerMispredict float64) func(*evidence.Workload) {
	return func(w *evidence.Workload) {
		loopOf(nanosEach*trips, add, add, add, add)(w)
		w.Counts.Iterations = iterations
		executed := trips * float64(iterations)
		for i := range w.Counts.Instructions {
			w.Counts.Instructions[i].Executed = executed
		}
		w.Counts.Instructions[len(w.Counts.Instructions)-1].Taken[0].Count = executed - float64(iterations)
		mispredictsIn(1 / tripsPerMispredict)(w)
	}
}

func mispredictsIn(share float64) func(*evidence.Workload) {
	return func(w *evidence.Workload) {
		branch := &w.Counts.Instructions[len(w.Counts.Instructions)-1]
		branch.Mispredicts = share * branch.Executed
	}
}

// striding loads from L2 in steps of so many bytes.
func striding(nanosEach float64, bytes uint32) func(*evidence.Workload) {
	return func(w *evidence.Workload) {
		loopOf(nanosEach, load, string(binary.LittleEndian.AppendUint32([]byte(step), bytes)))(w)
		missesOfL1(min(1, float64(bytes)/float64(w.Counts.Caches[0].Line)))(w)
	}
}

// missesOfL1 gives those to a share of the first instruction's executions.
func missesOfL1(share float64) func(*evidence.Workload) {
	return func(w *evidence.Workload) {
		first := &w.Counts.Instructions[0]
		w.Counts.Caches[0].Behind, first.Misses = roofline.L2, []evidence.Misses{{Reads: share * first.Executed}}
	}
}

// addStack takes the innermost function first.
func addStack(p *evidence.Program, functions ...string) (stack evidence.Stack) {
	for _, function := range functions {
		stack = append(stack, evidence.PlaceID(len(p.Places)))
		p.Places = append(p.Places, evidence.Place{Frames: []evidence.FrameID{evidence.FrameID(len(p.Frames))}})
		p.Frames = append(p.Frames, evidence.Frame{Function: function, File: "m.go", Line: 2, Own: function == "m.f"})
	}
	return stack
}

func sampled(count int, functions ...string) func(*evidence.Workload) {
	return func(w *evidence.Workload) {
		w.Profile.Samples = append(w.Profile.Samples, evidence.Sample{Stack: addStack(&w.Program, functions...), Count: count})
	}
}

// halvesInALoop gives its code a line that divides, in a loop that has as much time again.
func halvesInALoop(w *evidence.Workload) {
	sampled(1000, "m.f")(w)
	frames := w.Program.Frames
	frames[0].Line, frames[0].Text, frames[1].Text = 3, "\tn /= 2", "for n > 0 {"
}

func uncounted(nanos float64) func(*evidence.Workload) {
	return func(w *evidence.Workload) {
		loopOf(nanos, move)(w)
		w.Counts = nil
	}
}

func byteFromRAMIn(instructions float64) func(*evidence.Workload) {
	return func(w *evidence.Workload) {
		all := float64(len(w.Counts.Instructions) * w.Counts.Iterations)
		w.Counts.Instructions[0].Misses = []evidence.Misses{{Reads: all / instructions / float64(w.Counts.Caches[0].Line)}}
	}
}

// napsWhileTimeIsStolen has it off the CPU for half of the time, and seen asleep for a tenth.
func napsWhileTimeIsStolen(w *evidence.Workload) {
	awake := evidence.Goroutine{ID: 1, State: "running", Stack: addStack(&w.Program, "m.f")}
	asleep := evidence.Goroutine{ID: 1, State: "sleep", Stack: addStack(&w.Program, "time.Sleep", "m.f")}
	w.Profile.Dumps = append(slices.Repeat([][]evidence.Goroutine{{awake}}, 9), []evidence.Goroutine{asleep})
	w.Profile.Wall *= 2
}

func keepsBusy(cores float64) func(*evidence.Workload) {
	return func(w *evidence.Workload) {
		w.Profile.Wall, w.Profile.Queued = time.Duration(float64(w.Profile.User+w.Profile.Kernel)/cores), 0
	}
}

func runsFor(first, later time.Duration) func(*evidence.Workload) {
	return func(w *evidence.Workload) { w.Command.UserTimes = []time.Duration{first, later, later} }
}

// faultsFor gives it so many page faults that its system calls do not count beside them.
func faultsFor(each time.Duration) func(*evidence.Workload) {
	const faults = 10_000_000
	return func(w *evidence.Workload) {
		w.Profile.PageFaults, w.Profile.Kernel, w.Profile.Wall = faults, faults*each, w.Profile.User+faults*each
	}
}
