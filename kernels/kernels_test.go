package kernels

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

func all() []Kernel { return runnable(func(Task) bool { return true }) }

func TestEveryKernelMatchesItsTwin(t *testing.T) {
	for _, k := range all() {
		t.Run(k.Name, func(t *testing.T) {
			if err := k.Check(); err != nil {
				t.Fatal(err)
			}
			if k.spec.Computes() {
				return
			}
			for _, size := range []int{4 << 10, 6 << 10, 24 << 10, 64 << 10, 70 << 10} {
				if k.spec.Shape == spec.Walk && size&(size-1) != 0 {
					continue
				}
				// Single steps show each step's loads; the long run wraps round.
				if err := k.compare(size, []int{1, 1, 1, 0, 2*size/k.Work + 1, 1}); err != nil {
					t.Errorf("%d bytes: %v", size, err)
				}
			}
		})
	}
}

func TestCheckCatchesAWrongKernel(t *testing.T) {
	for _, k := range all() {
		if k.spec.Shape == spec.Core {
			continue // most leave the same result after any number of steps
		}
		right := k.run
		k.run = func(args *spec.Args) {
			args.Steps = max(1, args.Steps-1)
			right(args)
		}
		if k.Check() == nil {
			t.Errorf("%s passes its check although it skips a step", k.Name)
		}
	}
}

func TestNamesAreUniqueAndHaveCode(t *testing.T) {
	seen := map[string]bool{}
	for _, k := range all() {
		if seen[k.Name] || k.run == nil {
			t.Errorf("%s is listed twice or has no code", k.Name)
		}
		seen[k.Name] = true
	}
	for _, task := range []Task{"read", "write", "copy", "rmw", "triad", "chase", "float64", "float32", "int32"} {
		if fit := For(task); len(fit) == 0 || !fit[len(fit)-1].Portable {
			t.Errorf("%s has no plain Go kernel to fall back on", task)
		}
	}
}

// A pass must write each byte that it is credited with exactly once, within the working set and its slack.
func TestOnePassCoversTheWorkingSet(t *testing.T) {
	updates := slices.DeleteFunc(all(), func(k Kernel) bool { return k.spec.Task != "rmw" || 2048%(k.Work/2) != 0 })
	testenv.Check(t, func(t *rapid.T) {
		k := updates[rapid.IntRange(0, len(updates)-1).Draw(t, "kernel")]
		size := 2048 * rapid.IntRange(2, 60).Draw(t, "granules")
		memory := aligned(size + Slack)
		loop := k.Bind(Memory{Bytes: memory, Size: size})
		first := rapid.IntRange(0, loop.Pass).Draw(t, "first call")
		loop.Run(first)
		loop.Run(loop.Pass - first)
		touched := 0
		for _, v := range lanes[float64](memory) {
			if v == 0.5 {
				touched += 8
			} else if v != 0 {
				t.Fatalf("%s updated a word twice", k.Name)
			}
		}
		if touched != size || loop.Pass*k.Work != 2*size {
			t.Fatalf("%s touched %d of %d bytes and claims %d", k.Name, touched, size, loop.Pass*k.Work)
		}
	})
}

func TestChaseIsOneCycleAndKeepsItsPlace(t *testing.T) {
	const size, line = 64 << 10, 128
	memory := aligned(size)
	loop := For("chase")[0].Bind(Memory{Bytes: memory, Size: size, Line: line})
	start, neighbours := loop.args.Src, 0
	seen := map[unsafe.Pointer]bool{}
	for p := start; !seen[p]; p = *(*unsafe.Pointer)(p) {
		seen[p] = true
		if uintptr(*(*unsafe.Pointer)(p))-uintptr(p) == line {
			neighbours++
		}
	}
	if len(seen) != size/line || neighbours > 8 {
		t.Errorf("the cycle has %d of %d lines, %d of them followed by the next", len(seen), size/line, neighbours)
	}
	for step := 1; step <= loop.Pass; step++ {
		if loop.Run(1); (loop.args.Src == start) != (step == loop.Pass) {
			t.Fatalf("after step %d of %d, back at the start is %v", step, loop.Pass, loop.args.Src == start)
		}
	}
}

func TestAWindowedChaseVisitsEveryLineAndSeldomLeavesItsWindow(t *testing.T) {
	const window, line = 128 << 10, 64
	testenv.Check(t, func(t *rapid.T) {
		size := line * rapid.IntRange(1, 5*window/line).Draw(t, "lines")
		memory := aligned(size)
		start := For("chase131072")[0].Bind(Memory{Bytes: memory, Size: size}).args.Src
		offset := func(p unsafe.Pointer) int { return int(uintptr(p) - uintptr(unsafe.Pointer(&memory[0]))) }
		loads, moves := 0, 0
		for p := start; loads == 0 || p != start; loads++ {
			next := *(*unsafe.Pointer)(p)
			if offset(next)/window != offset(p)/window {
				moves++
			}
			p = next
		}
		if windows := (size + window - 1) / window; loads != size/line || moves > 2*windows {
			t.Fatalf("the cycle has %d of %d lines, and moves %d times among %d windows", loads, size/line, moves, windows)
		}
	})
}

func TestZeroKernelsWriteZerosAndNoOthersDo(t *testing.T) {
	const size = 16 << 10
	for _, k := range all() {
		if k.spec.Shape != spec.Stream || k.spec.Move != spec.Write {
			continue
		}
		memory := aligned(size + Slack)
		fill(memory, spec.Float64, func(int) float64 { return 3 })
		loop := k.Bind(Memory{Bytes: memory, Size: size})
		loop.Run(loop.Pass)
		if zeroed := slices.Min(lanes[float64](memory)) == 0; zeroed != strings.Contains(k.Name, "zero") {
			t.Errorf("%s: zeroed is %v", k.Name, zeroed)
		}
	}
}

func TestWalksVisitEveryLine(t *testing.T) {
	const size = 256 << 10
	for _, k := range spec.AMD64() {
		if k.Shape != spec.Walk {
			continue
		}
		seen, offset := map[int]bool{}, 0
		for range size / spec.LineBytes {
			offset = (offset*k.Multiplier + k.Increment*spec.LineBytes) % size
			seen[offset] = true
		}
		if len(seen) != size/spec.LineBytes {
			t.Errorf("%s visits %d of %d lines", k.Name, len(seen), size/spec.LineBytes)
		}
	}
}

func TestOperandsStayNormal(t *testing.T) {
	for _, k := range all() {
		elem := k.spec.Elem
		if k.spec.Shape == spec.Stream || elem != spec.Float32 && elem != spec.Float64 || k.spec.Body[0].Op == spec.Follow {
			continue
		}
		loop := k.Bind(Memory{})
		loop.Run(20_000)
		results := bytesAt(loop.args.Dst, 0, k.spec.Accumulators()*k.spec.Width)
		for lane := range len(results) / elem.Size() {
			if v := getFloat(results, elem, lane); !(v > 1e-30 && v < math.MaxFloat32) {
				t.Fatalf("%s: lane %d has become %v", k.Name, lane, v)
			}
		}
	}
}

func TestAFaultFailsTheCheck(t *testing.T) {
	faulty := For("read")[0]
	faulty.run = func(args *spec.Args) { For("read")[0].run(&spec.Args{Steps: 1, Passes: 1, Regs: args.Regs}) }
	if err := faulty.Check(); err == nil || !strings.Contains(err.Error(), "faults") {
		t.Errorf("a read of address 0 gave %v", err)
	}
	i := slices.IndexFunc(nativeTable(), func(s spec.Kernel) bool {
		return slices.ContainsFunc(s.Needs, func(f spec.Feature) bool { return !has(f) })
	})
	if i < 0 || runtime.GOOS != "linux" {
		t.Skip("needs Linux, and a kernel that this CPU cannot run")
	}
	s := nativeTable()[i]
	// A hypervisor may hide a feature that still works, so only the survival is certain.
	err := Kernel{Name: s.Name, Work: s.Work(), spec: s, run: nativeEntries()[s.Name]}.Check()
	if t.Log(err); err != nil && !strings.Contains(err.Error(), "faults on this CPU") {
		t.Errorf("got %v", err)
	}
}

// Whatever the sizes, Bind refuses them with an error, or the kernel stays inside its bytes.
func TestBindChecksItsMemory(t *testing.T) {
	const guard = 2 * page
	kernels := all()
	testenv.Check(t, func(t *rapid.T) {
		k := kernels[rapid.IntRange(0, len(kernels)-1).Draw(t, "kernel")]
		sizes := rapid.OneOf(rapid.IntRange(-1, 40<<10), rapid.SampledFrom([]int{0, 4 << 10, 16 << 10, math.MaxInt}))
		length := rapid.IntRange(0, 40<<10).Draw(t, "length")
		skew := rapid.SampledFrom([]int{0, 0, 0, 1, 8}).Draw(t, "skew")
		block := aligned(guard + skew + length + guard)
		m := Memory{
			Bytes: block[guard+skew:][:length], Size: sizes.Draw(t, "size"),
			Line: rapid.SampledFrom([]int{0, 0, -64, 3, 64, 1 << 20}).Draw(t, "line"),
		}
		defer func() {
			refusal := recover()
			if err, _ := refusal.(error); refusal != nil &&
				(err == nil || !strings.Contains(err.Error(), "cannot bind")) {
				panic(refusal)
			}
		}()
		loop := k.Bind(m)
		steps := 2*loop.Pass + 1
		loop.Pass = math.MaxInt
		loop.Prime()
		loop.Run(steps)
		if outside := slices.Concat(block[:guard+skew], block[guard+skew+length:]); slices.Max(outside) != 0 {
			t.Fatalf("%s wrote outside its memory", k.Name)
		}
	})
}

func TestALineOfZeroMeans64(t *testing.T) {
	const size = 16 << 10
	loop := For("chase")[0].Bind(Memory{Bytes: aligned(size), Size: size})
	loop.Prime()
	if want := size / 64 / spec.ChaseLoads; loop.Pass != want {
		t.Errorf("a pass is %d steps, want %d", loop.Pass, want)
	}
}
