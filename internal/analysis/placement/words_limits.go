package placement

import (
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// The shares from which a cause that cannot be removed is called the code's limit.
const (
	atLimitShare   = 0.8
	nearLimitShare = 2.0 / 3 // for assembly, whose author has had the same advice
)

// limitOf says how near to a limit of the host a finding puts the code, or returns "".
func limitOf(w *Workload, f record.Finding) string {
	switch {
	case f.Cause == record.Unexplained:
		return whyUnexplained(w)
	case f.Cause == record.Bandwidth:
		return linksLimit(w, f)
	case f.Within == "time.Sleep":
		return "It sleeps, so no faster code would help."
	case f.Cause.IsMeasured(), f.Cause == record.MemoryLatency, f.Within != "":
		return ""
	case f.Assembly && slices.Contains(w.Advice, Advice(IsNarrow{})):
		return "It is assembly, but " + w.Ceiling.Name() + ", so a version for this processor would need fewer instructions."
	case f.Assembly && f.Share >= nearLimitShare:
		return "It is assembly, and at or near the limit that those instructions have on this core. " +
			"Only another algorithm would be much faster."
	case f.Assembly:
		return "That is in assembly already."
	case f.Likely > 0, f.Cause != record.ExecutionUnit && f.Cause != record.Issue, !isScalarFloat(w):
		return ""
	case strings.Contains(f.Position, ".go:"):
		return "Its arithmetic is scalar, since Go does not vectorize loops. A library with assembly, such as gonum's, " +
			"or simd/archsimd with GOEXPERIMENT=simd, does several operations at once."
	}
	return "Its arithmetic is scalar. Vector instructions do several operations at once."
}

func isScalarFloat(w *Workload) bool {
	return record.IsFloat(w.DType) && w.Ops > 0 && w.Mix != nil && w.Mix.VectorBits == 0
}

func linksLimit(w *Workload, f record.Finding) string {
	isUnderRoof := w.Roof != nil && w.Roof.Fraction < atLimitShare
	switch {
	case f.IsWasteful(), f.Share < atLimitShare, isUnderRoof && w.Level != f.Level:
		return ""
	case isUnderRoof:
		return "The roof is higher, because a loop with wide vector loads can read faster than this one."
	}
	return "It is at the limit of that link, so only fewer bytes will help."
}

func whyUnexplained(w *Workload) string {
	switch {
	case w.Measure != "":
		return "That is the time of the code's own instructions. To explain it, survey a benchmark of that code."
	case w.Uncounted, w.Cut:
		return "That is the time of its own instructions, which takes counts to explain."
	case w.OtherPath:
		return "That code was not counted."
	case w.Threads > 1 && w.Scaling == nil:
		return "Threads that write to one cache line, or that share a core, would have this effect."
	case w.QuietNanos == 0:
		return "This benchmark has no quiet time, so the survey cannot tell how much of that is due to another program on the same core."
	}
	return "The model leaves out instruction fetch, TLB misses and subnormal numbers."
}
