// Package kernels holds the loops that Ridgeline times: generated assembly
// where there is some, and plain Go everywhere.
//
// [For] lists the kernels that this CPU can run for a task. [Kernel.Check]
// compares one with its plain Go twin, and [Kernel.Bind] attaches it to memory.
package kernels

//go:generate go run ./internal/gen

import (
	"slices"
	"sync"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// Task names what a kernel measures, in the words of the benchmark names:
// a memory mode ("copy"), an access pattern ("random"), a dtype ("float32"),
// a dtype and a ceiling ("float32/simd256", "int8/matrix"), a percentage of
// writes ("mix33"), operations per KiB ("intensity512"), a mode done by string
// instructions ("copy/string"), "chase", a chase in windows ("chase131072"), "clock",
// or a class of instruction ("core/divide").
type Task string

// Kernel is one loop and the work that it does.
type Kernel struct {
	Name string
	// Portable marks plain Go, which is too slow to be a roof.
	Portable bool
	// Work is the useful bytes, dependent loads or operations in one step.
	Work int
	// DotLength is how many products one instruction adds into a lane.
	DotLength int
	// Streams is how many places in each array it works on at once.
	Streams int

	spec spec.Kernel
	run  entry
}

type entry func(*spec.Args)

// For returns the kernels for task that this CPU can run: the default first,
// and plain Go last. Fixed widths under half the widest are left out, since
// they never win.
func For(task Task) []Kernel {
	var fit []Kernel
	for _, k := range runnable(func(t Task) bool { return t == task }) {
		if len(fit) == 0 || k.Portable || fit[0].spec.Scalable || 2*k.spec.Width >= fit[0].spec.Width {
			fit = append(fit, k)
		}
	}
	return fit
}

// runnable returns the kernels of the wanted tasks whose features this CPU has.
func runnable(wanted func(Task) bool) []Kernel {
	var all []Kernel
	known := map[spec.Feature]bool{} // asking can take a system call
	lacks := func(f spec.Feature) bool {
		if _, asked := known[f]; !asked {
			known[f] = has(f)
		}
		return !known[f]
	}
	add := func(table []spec.Kernel, entries map[string]entry, portable bool) {
		for _, s := range table {
			if wanted(Task(s.Task)) && !slices.ContainsFunc(s.Needs, lacks) {
				all = append(all, Kernel{s.Name, portable, s.Work(), s.DotLength(), s.Streams, s, entries[s.Name]})
			}
		}
	}
	native, portable := tables()
	add(native, nativeEntries(), false)
	add(portable, portableEntries(), true)
	return all
}

// tables are built once, since they spell out every instruction of every kernel.
var tables = sync.OnceValues(func() (native, portable []spec.Kernel) { //nolint:gochecknoglobals // never changed
	return nativeTable(), spec.Portable()
})
