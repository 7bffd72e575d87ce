package placement

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Step is the next limit above a workload, and how Go code gets there.
type Step struct {
	Ceiling record.Name // zero for the roof itself
	GOPs    float64
	Speedup float64
	Remedy  Remedy
}

// Remedy is the sentence of a change to the code.
type Remedy string

// The remedies.
const (
	FindTheWait Remedy = "It is slower than even one chain of dependent adds, so it waits for something else: " +
		"look for cache misses, divisions, calls and branches."
	BreakChains Remedy = "Let no operation wait for the one before: sum into several accumulators, or reorder the loops so that " +
		"the inner one runs along a row. Slice outside the loop to drop bounds checks."
	Interleave Remedy = "Work on several independent values in each iteration, so that no instruction waits for the one before."
	UseSIMD    Remedy = "Go does not vectorize loops: call a library with assembly, such as gonum's BLAS, " +
		"write the loop in Go assembly, or use simd/archsimd with GOEXPERIMENT=simd."
	UseWiderVectors   Remedy = "Use wider vectors."
	AddAccumulators   Remedy = "It has that width already, so keep more independent accumulators in registers and load less per operation."
	UseFMA            Remedy = "Use fused multiply-adds on the widest vectors."
	UseWidestVectors  Remedy = "Use the widest vectors, with at least eight independent accumulators."
	KeepLoadsInFlight Remedy = "Get through more bytes in each trip round the loop: unroll it, drop its bounds checks, " +
		"or use vector loads. If it sums, keep several accumulators."
)

// stopStriding is for a workload that fetches more than it uses.
func (w *Workload) stopStriding() Remedy {
	return Remedy(fmt.Sprintf("It fetches %.1f bytes from %s for each that it uses, so it reads with a stride. "+
		"Walk memory in order, by swapping loops or laying the data out as it is read.", w.FetchedPerUsed(), w.Level))
}
