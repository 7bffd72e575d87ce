// Package scenes makes up the evidence of workloads with several threads, for hosts with more CPUs than tests have.
package scenes

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Some functions that a step may call.
const (
	Lock     = "sync.(*Mutex).Lock"
	LockSlow = "internal/sync.(*Mutex).lockSlow"
	Unlock   = "sync.(*Mutex).Unlock"
)

// Scene is a workload that takes 100 ns on one CPU, and whose profile took a second. All its code is the function m.f.
type Scene struct {
	CPUs int
	// Speedup is that on all of them, and Taken how many of those other programs had.
	Speedup, Taken float64
	// Steps is what its workers do. The rest of their time is work that shares nothing.
	Steps []Step
	// Idle is the share of the CPUs' time, and Alone what runs meanwhile.
	Idle  float64
	Alone []Step
	// Blocked and Holding are shares of the CPUs' time in the block and the mutex profile.
	Blocked, Holding []Step
	// Sleeps is as for a program, and Ticks is how long its addresses were sampled, or 0 for the usual.
	Sleeps int64
	Ticks  int
	// IsRefused says that the kernel gave no samples of the addresses.
	IsRefused bool
	Seed      uint64
}

// Step is a line that has a share of the time of the workers that run it.
type Step struct {
	Line  int
	Share float64
	// Calls starts with the innermost.
	Calls []string
	// Name is that of its variable, or of its lock.
	Name string
	// At is nil for a step that touches nothing.
	At   Address
	Does Action
	// Runs is nil if all workers do.
	Runs   func(worker int) bool
	InMain bool
	// InSetUp marks a wait that comes before the timer starts.
	InSetUp bool
}

// Action is what a step does to its word.
type Action int

// The actions.
const (
	Reads Action = iota
	Writes
	Adds // atomically
)

// Address chooses the offset of the word that a worker touches in a tick.
type Address func(worker, tick int, random *rand.Rand) uint64

// Word is one for all.
func Word(offset uint64) Address { return func(int, int, *rand.Rand) uint64 { return offset } }

// Own gives each worker its element of an array.
func Own(size uint64) Address {
	return func(worker, _ int, _ *rand.Rand) uint64 { return uint64(worker) * size }
}

// AnyOf takes one of some elements by chance.
func AnyOf(elements int, size uint64) Address {
	return func(_, _ int, random *rand.Rand) uint64 { return uint64(random.IntN(elements)) * size }
}

// Workload gives the same for the same scene.
func (s Scene) Workload() *evidence.Workload {
	const alone, samples = 100, 10_000
	nanos, busy := alone/s.Speedup, (float64(s.CPUs)-s.Taken)*(1-s.Idle)
	w := &evidence.Workload{
		Name: "Scene", Arch: "amd64", Timing: evidence.Timing{Results: []string{fmt.Sprintf("BenchmarkScene 1 %v ns/op", nanos)}},
		Profile: &evidence.Sampled{
			Iterations: int(1e9 / nanos), Wall: time.Second, User: time.Duration(busy * 1e9), Procs: s.CPUs, Waits: s.Sleeps,
		},
		Parallel: &evidence.Parallel{Subjects: map[evidence.FrameID]string{}},
		Program:  evidence.Program{Objects: []evidence.Object{{IsGo: true}}},
	}
	for cpus := 1; cpus < s.CPUs; cpus *= 2 {
		each := alone / math.Pow(s.Speedup, math.Log(float64(cpus))/math.Log(float64(s.CPUs)))
		w.Parallel.Points = append(w.Parallel.Points, evidence.Point{CPUs: cpus, Nanos: []float64{each, each, each}})
	}
	w.Parallel.Points = append(w.Parallel.Points, evidence.Point{CPUs: s.CPUs, Nanos: []float64{0.97 * nanos, nanos, 1.03 * nanos}, Taken: s.Taken})

	rest := Step{Line: 99, Share: 1}
	for _, step := range s.Steps {
		share := step.Share * float64(s.workersOf(step)) / float64(s.CPUs)
		rest.Share -= share
		w.Profile.Samples = append(w.Profile.Samples, evidence.Sample{Stack: stackOf(w, step), Count: max(1, int(share*samples))})
	}
	w.Profile.Samples = append(w.Profile.Samples, evidence.Sample{Stack: stackOf(w, rest), Count: max(1, int(rest.Share*samples))})
	for i, step := range slices.Concat(s.Blocked, s.Holding) {
		if w.Parallel.WaitsWall = time.Second; !step.InSetUp {
			w.Profile.Samples = append(w.Profile.Samples, evidence.Sample{Stack: stackOf(w, step), Count: 1})
		}
		w.Parallel.Waits = append(w.Parallel.Waits,
			evidence.Wait{Stack: stackOf(w, step), Time: time.Duration(step.Share * float64(s.CPUs) * 1e9), Holds: i >= len(s.Blocked)})
	}
	if s.IsRefused {
		w.Gaps = []evidence.Gap{{Step: evidence.Addressing, Reason: "the kernel refuses"}}
	} else {
		w.Parallel.Memory = s.memoryOf(w, cmp.Or(s.Ticks, samples/s.CPUs))
	}
	return w
}

func (s Scene) workersOf(step Step) (workers int) {
	for worker := range s.CPUs {
		if step.Runs == nil || step.Runs(worker) {
			workers++
		}
	}
	return workers
}

func (s Scene) memoryOf(w *evidence.Workload, ticks int) *evidence.Memory {
	const base = 0xc000010000
	m, random := &evidence.Memory{Samples: ticks * s.CPUs, LineBytes: 64}, rand.New(rand.NewPCG(s.Seed, 1))
	for _, step := range s.Steps {
		stack := stackOf(w, step)
		m.Accesses = append(m.Accesses, evidence.Access{
			Stack: stack, Landed: stack[:1], Bytes: 8, Writes: step.Does != Reads, Atomic: step.Does == Adds, Adds: step.Does == Adds, Name: step.Name,
		})
	}
	for tick := range ticks {
		for worker := range s.CPUs {
			left := random.Float64()
			for i, step := range s.Steps {
				if step.Runs != nil && !step.Runs(worker) {
					continue
				}
				if left >= 0 && left < step.Share && step.At != nil {
					m.Touches = append(m.Touches,
						evidence.Touch{Access: i, Address: base + step.At(worker, tick, random), Tick: tick, Worker: worker, CPU: worker, Awaited: true})
				}
				left -= step.Share
			}
		}
	}
	for _, step := range s.Alone {
		m.Alone = append(m.Alone, evidence.Lone{Stack: stackOf(w, step), Idle: step.Share * s.Idle / (1 - s.Idle) * float64(m.Samples), InMain: step.InMain})
	}
	return m
}

// stackOf adds what the program lacks of a step's. Each function has a place for each line that calls it.
func stackOf(w *evidence.Workload, step Step) (stack evidence.Stack) {
	p := &w.Program
	for _, function := range append(slices.Clone(step.Calls), "m.f") {
		frame := evidence.Frame{Function: function, File: "m.go", Line: step.Line, Own: function == "m.f"}
		id := slices.Index(p.Frames, frame)
		if id < 0 {
			id, p.Frames = len(p.Frames), append(p.Frames, frame)
			p.Places = append(p.Places, evidence.Place{Address: uint64(0x1000 + 0x10*id), Frames: []evidence.FrameID{evidence.FrameID(id)}})
		}
		if stack = append(stack, evidence.PlaceID(id)); frame.Own && len(step.Calls) > 0 {
			w.Parallel.Subjects[evidence.FrameID(id)] = step.Name
		}
	}
	return stack
}
