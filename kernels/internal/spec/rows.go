package spec

import (
	"fmt"
	"slices"
)

// isa is a register width and what it takes to use it.
type isa struct {
	name  string
	width int
	needs []Feature
}

func (s isa) with(name string, more Feature) isa {
	return isa{name, s.width, append(slices.Clone(s.needs), more)}
}

func scalar(elem Elem) isa { return isa{name: "scalar", width: elem.Size()} }

// vectorsPerStep fills the sixteen registers that every vector set has.
const vectorsPerStep = 16

func stream(set isa, task string, move Move, streams int) Kernel {
	return Kernel{
		Name: fmt.Sprintf("%s_%s_x%d", set.name, task, streams), Task: task, Needs: set.needs,
		Shape: Stream, Width: set.width, Move: move, Streams: streams, Vectors: vectorsPerStep,
		NonTemporal: task == "write_nt" || task == "copy_nt",
	}
}

func prefetching(k Kernel) Kernel {
	k.Prefetch = 2048
	return k
}

func walk(set isa, task string, multiplier, increment int) Kernel {
	return Kernel{
		Name: set.name + "_" + task, Task: task, Needs: set.needs,
		Shape: Walk, Width: set.width, Multiplier: multiplier, Increment: increment,
	}
}

// memoryKernels returns every memory task at one width. More streams keep
// more prefetchers and DRAM banks busy; software prefetch helps some L3 caches.
// Which is best differs by CPU and level.
func memoryKernels(set isa) []Kernel {
	var table []Kernel
	for _, row := range []struct {
		task     string
		move     Move
		streams  []int
		prefetch bool
	}{
		{"read", Read, []int{1, 2, 4}, true},
		{"write", Write, []int{1, 2, 4}, true},
		{"copy", Copy, []int{1, 2, 4}, true},
		{"rmw", Update, []int{1, 2, 4}, true},
		{"write_nt", Write, []int{1, 2, 4}, false},
		{"copy_nt", Copy, []int{1, 2, 4}, false},
		{"triad", Triad, []int{1, 2}, true},
		{"unit", Read, []int{1}, false},
		{"streams", Read, []int{4}, false},
	} {
		for _, n := range row.streams {
			table = append(table, stream(set, row.task, row.move, n))
		}
		if row.prefetch {
			k := prefetching(stream(set, row.task, row.move, 1))
			k.Name += "_prefetch"
			table = append(table, k)
		}
	}
	prefetch := prefetching(stream(set, "prefetch", Read, 1))
	// A stride of 65 lines lands on a new 4 KiB page and a new cache set each time.
	return append(table, prefetch, walk(set, "random", 5, 12345), walk(set, "strided", 1, 65))
}

func arithmetic(set isa, elem Elem, task, suffix string, body []Instr) Kernel {
	return Kernel{
		Name: fmt.Sprintf("%s_%s_%s", set.name, elem, suffix), Task: task, Needs: set.needs,
		Shape: Arithmetic, Width: set.width, Elem: elem, Body: body,
	}
}

func compute(set isa, elem Elem, suffix string, body []Instr) Kernel {
	return arithmetic(set, elem, string(elem), suffix, body)
}

func ceiling(set isa, elem Elem, kind string, body []Instr) Kernel {
	return arithmetic(set, elem, string(elem)+"/"+kind, kind, body)
}

// clock is a chain of register-to-register adds, one per cycle. Adds of a
// constant would not do: recent Intel cores fold those while renaming.
func clock() Kernel {
	return arithmetic(scalar(Int64), Int64, "clock", "clock", rounds(Add, 1, 128))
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
		task string
		move Move
	}{{"read", Read}, {"write", Write}, {"copy", Copy}, {"rmw", Update}, {"triad", Triad}} {
		table = append(table, Kernel{
			Name: "go_" + row.task, Task: row.task,
			Shape: Stream, Width: 8, Move: row.move, Streams: 1, Vectors: 8,
		})
	}
	for _, elem := range []Elem{Float64, Float32, Int32} {
		table = append(table, compute(isa{name: "go", width: elem.Size()}, elem, "muladd", rounds(MulAdd, 8, 1)))
	}
	return append(table, Kernel{Name: "go_chase", Task: "chase", Shape: Chase, Width: 8})
}
