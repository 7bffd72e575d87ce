package spec

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// isa is a register width and what it takes to use it.
type isa struct {
	name  string
	width int
	needs []Feature
	// scalable marks SVE.
	scalable bool
}

func (s isa) with(name string, more Feature) isa {
	return isa{name, s.width, append(slices.Clone(s.needs), more), s.scalable}
}

func scalar(elem Elem) isa { return isa{name: "scalar", width: elem.Size()} }

func stream(set isa, job task.Name, move Move, streams int) Kernel {
	vectors := VectorRegisters
	if set.scalable {
		vectors /= 2 // so that a step of the longest vectors fits the smallest working set
	}
	return Kernel{
		Name: fmt.Sprintf("%s_%s_x%d", set.name, job, streams), Task: job, Needs: set.needs,
		Shape: Stream, Width: set.width, Move: move, Streams: streams, Vectors: vectors, Scalable: set.scalable,
		NonTemporal: job == task.Move(record.WriteNT) || job == task.Move(record.CopyNT),
	}
}

// withStep gives a kernel of one stream a step of that many bytes.
func withStep(k Kernel, bytes int, suffix string) Kernel {
	k.Name, k.Vectors = k.Name+"_"+suffix, bytes/k.Width
	return k
}

// zeroKernels write zeros, which some memory systems carry faster than data.
// Whether stores that bypass the cache are faster differs by CPU.
func zeroKernels(set isa) []Kernel {
	cached := stream(set, task.Move(record.Zero), Write, 1)
	cached.Zeros = true
	bypassing := cached
	bypassing.Name, bypassing.NonTemporal = set.name+"_zero_nt_x1", true
	return []Kernel{bypassing, cached}
}

// lineWise describes a kernel whose instructions handle whole cache lines.
func lineWise(name string, job task.Name, move Move, means Means) Kernel {
	k := stream(isa{width: LineBytes}, job, move, 1)
	k.Name, k.Means, k.Zeros = name, means, job == task.Move(record.Zero) || job == task.ByString(record.Zero)
	return k
}

func prefetching(k Kernel) Kernel {
	k.Prefetch = 2048
	return k
}

func walk(set isa, pattern record.Pattern, multiplier, increment int) Kernel {
	return Kernel{
		Name: set.name + "_" + string(pattern), Task: task.Access(pattern), Needs: set.needs,
		Shape: Walk, Width: set.width, Multiplier: multiplier, Increment: increment,
	}
}

// streamKernels returns the Memory family's tasks at one width. More streams keep
// more prefetchers and DRAM banks busy; software prefetch helps some L3 caches.
// Which is best differs by CPU and level.
func streamKernels(set isa) []Kernel {
	var table []Kernel
	for _, row := range []struct {
		mode     record.Mode
		move     Move
		streams  []int
		prefetch bool
	}{
		{record.Read, Read, []int{1, 2, 4}, true},
		{record.Write, Write, []int{1, 2, 4}, true},
		{record.Copy, Copy, []int{1, 2, 4}, true},
		{record.RMW, Update, []int{1, 2, 4}, true},
		{record.WriteNT, Write, []int{1, 2, 4}, false},
		{record.CopyNT, Copy, []int{1, 2, 4}, false},
		{record.Triad, Triad, []int{1, 2}, true},
	} {
		for _, n := range row.streams {
			table = append(table, stream(set, task.Move(row.mode), row.move, n))
		}
		if row.prefetch && !set.scalable {
			k := prefetching(stream(set, task.Move(row.mode), row.move, 1))
			k.Name += "_prefetch"
			table = append(table, k)
		}
	}
	return append(table, zeroKernels(set)...)
}

// memoryKernels adds the access patterns, and the mixes of reads and writes.
// A mix writes lines that it has read, which is the cheapest way to write.
func memoryKernels(set isa) []Kernel {
	table := append(streamKernels(set),
		stream(set, task.Access(record.UnitStride), Read, 1),
		stream(set, task.Access(record.Streams), Read, 4),
		prefetching(stream(set, task.Access(record.Prefetch), Read, 1)),
		// A stride of 65 lines lands on a new 4 KiB page and a new cache set each time.
		walk(set, record.Random, 5, 12345), walk(set, record.Strided, 1, 65))
	// The two ends are plain reads and writes. From a half down, each has one more stream that is only read.
	mixes := record.WritePercents()
	slices.Reverse(mixes)
	for readOnly, percentWritten := range mixes[1 : len(mixes)-1] {
		mix := stream(set, task.Mix(percentWritten), Update, 4)
		mix.ReadOnly = readOnly
		table = append(table, mix)
	}
	return table
}

// intensityKernels read memory beside more and more float32 FMAs, which fill the
// core's window. Prefetching keeps loads in flight all the same: at RAM that takes
// its bandwidth times its latency, which can pass 8 KiB.
func intensityKernels(set isa, accumulators int) (table []Kernel) {
	const vectors, mostMemoryBound = 8, 8192
	for _, opsPerKiB := range record.Intensities() {
		// Each FMA does 2 operations on 4 bytes' worth of a vector.
		fmas := 2 * vectors * opsPerKiB / 1024
		for _, streams := range []int{2, 4} {
			k := stream(set, task.Intensity(opsPerKiB), Read, streams)
			k.Vectors, k.Prefetch = vectors, 1024*streams
			k.Elem, k.Body = Float32, rounds(FMA, accumulators, fmas)[:fmas]
			if streams == 2 || opsPerKiB <= mostMemoryBound {
				table = append(table, k)
			}
		}
	}
	return table
}

func matrix(set isa, elem Elem, body []Instr) Kernel {
	return arithmetic(set, elem, task.Matrix(roofline.DType(elem)), "matrix", body)
}

func arithmetic(set isa, elem Elem, job task.Name, suffix string, body []Instr) Kernel {
	return Kernel{
		Name: fmt.Sprintf("%s_%s_%s", set.name, elem, suffix), Task: job, Needs: set.needs,
		Shape: Arithmetic, Width: set.width, Scalable: set.scalable, Elem: elem, Body: body,
	}
}

func compute(set isa, elem Elem, suffix string, body []Instr) Kernel {
	return arithmetic(set, elem, task.Peak(roofline.DType(elem)), suffix, body)
}

func ceiling(set isa, elem Elem, kind record.Kind, body []Instr) Kernel {
	return arithmetic(set, elem, task.Ceiling(roofline.DType(elem), kind), string(kind), body)
}

// clock is a chain of register-to-register adds, one per cycle. Adds of a
// constant would not do: recent Intel cores fold those while renaming.
func clock() Kernel {
	return arithmetic(scalar(Int64), Int64, task.Clock, "clock", rounds(Add, 1, 128))
}

// unchainedAdds has one chain, by which the self-check counts its steps. A core with
// a scheduler for each unit spreads adds better when they wait for nothing.
func unchainedAdds(accumulators, repeat int) Kernel {
	k := ceiling(scalar(Int64), Int64, record.Scalar, rounds(Sum, accumulators, repeat))
	for i := 0; i < len(k.Body); i += accumulators {
		k.Body[i].Op = Add
	}
	k.Name += "_unchained"
	return k
}

// chases returns the same loop over a whole working set, and over each size of window.
func chases(set string) []Kernel {
	table := []Kernel{{Name: set + "_chase", Task: task.Chase, Shape: Chase, Width: 8}}
	for _, window := range []int{record.FirstTLBWindow, record.LastTLBWindow} {
		table = append(table, Kernel{
			Name: fmt.Sprintf("%s_chase_%dKiB", set, window>>10), Task: task.ChaseWithin(window),
			Shape: Chase, Width: 8, Window: window,
		})
	}
	return table
}

// staggered puts each add half a round after its multiply. Adds that wait in the
// scheduler for their multiplies get in the way of later ones, which costs a Zen 5 an eighth.
func staggered(accumulators, repeat int) []Instr {
	var body []Instr
	for _, in := range rounds(Mul, accumulators, repeat) {
		body = append(body, in, Instr{Add, (in.Acc + accumulators/2) % accumulators})
	}
	return body
}

// fmaWithAdds pairs each FMA with an add, for cores that have pipes for both.
func fmaWithAdds(accumulators int) []Instr {
	var body []Instr
	for i, in := range rounds(FMA, accumulators, 4) {
		body = append(body, in, Instr{Sum, accumulators + i%4})
	}
	return body
}

// Portable returns the plain Go kernels, which run anywhere and are no roof.
func Portable() []Kernel {
	var table []Kernel
	for _, row := range []struct {
		mode record.Mode
		move Move
	}{
		{record.Read, Read}, {record.Write, Write}, {record.Copy, Copy}, {record.RMW, Update},
		{record.Triad, Triad}, {record.Zero, Write},
	} {
		table = append(table, Kernel{
			Name: "go_" + string(row.mode), Task: task.Move(row.mode),
			Shape: Stream, Width: 8, Move: row.move, Streams: 1, Vectors: 8, Zeros: row.mode == record.Zero,
		})
	}
	for _, elem := range []Elem{Float64, Float32, Int32} {
		table = append(table, compute(isa{name: "go", width: elem.Size()}, elem, "muladd", rounds(MulAdd, 8, 1)))
	}
	return append(table, chases("go")...)
}
