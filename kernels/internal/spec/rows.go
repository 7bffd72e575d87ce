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

// vectorsPerStep fills the sixteen registers that every vector set has.
const vectorsPerStep = 16

func stream(set isa, job task.Name, move Move, streams int) Kernel {
	vectors := vectorsPerStep
	if set.scalable {
		vectors /= 2 // so that a step of the longest vectors fits the smallest working set
	}
	return Kernel{
		Name: fmt.Sprintf("%s_%s_x%d", set.name, job, streams), Task: job, Needs: set.needs,
		Shape: Stream, Width: set.width, Move: move, Streams: streams, Vectors: vectors, Scalable: set.scalable,
		NonTemporal: job == task.Move(record.WriteNT) || job == task.Move(record.CopyNT),
	}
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
	return table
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

// intensityKernels read memory beside more and more float32 FMAs. Prefetching
// keeps loads in flight where the FMAs would fill the core's window.
func intensityKernels(set isa, accumulators int) (table []Kernel) {
	const vectors = 8
	for _, opsPerKiB := range record.Intensities() {
		// Each FMA does 2 operations on 4 bytes' worth of a vector.
		fmas := 2 * vectors * opsPerKiB / 1024
		k := prefetching(stream(set, task.Intensity(opsPerKiB), Read, 2))
		k.Vectors, k.Elem, k.Body = vectors, Float32, rounds(FMA, accumulators, fmas)[:fmas]
		table = append(table, k)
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

func chase() Kernel { return Kernel{Name: "scalar_chase", Task: task.Chase, Shape: Chase, Width: 8} }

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
	}{{record.Read, Read}, {record.Write, Write}, {record.Copy, Copy}, {record.RMW, Update}, {record.Triad, Triad}} {
		table = append(table, Kernel{
			Name: "go_" + string(row.mode), Task: task.Move(row.mode),
			Shape: Stream, Width: 8, Move: row.move, Streams: 1, Vectors: 8,
		})
	}
	for _, elem := range []Elem{Float64, Float32, Int32} {
		table = append(table, compute(isa{name: "go", width: elem.Size()}, elem, "muladd", rounds(MulAdd, 8, 1)))
	}
	return append(table, Kernel{Name: "go_chase", Task: task.Chase, Shape: Chase, Width: 8})
}
