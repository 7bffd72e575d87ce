package explain

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// ID returns the benchmark's, as its text has it.
func (r *Report) ID() record.BenchmarkID {
	return record.BenchmarkID{Package: r.timed.Package, Name: r.timed.Name}
}

// Caches returns the bytes of L1, L2 and L3 as they were simulated.
func (r *Report) Caches() (sizes [3]float64) {
	if counts := r.Evidence.Counts; counts != nil {
		level := 0
		for _, cache := range counts.Caches[:min(len(counts.Caches), len(sizes))] {
			if level < len(sizes) {
				sizes[level] = float64(cache.Size)
			}
			if level = record.CacheNumber(cache.Behind) - 1; level < 0 {
				break
			}
		}
	}
	return sizes
}

// Elsewhere is [causes.Explanation.Elsewhere].
func (r *Report) Elsewhere(from, to *pipeline.Core, caches pipeline.Resizing) (times float64, known bool) {
	return r.explanation.Elsewhere(from, to, caches)
}
