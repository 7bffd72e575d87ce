package analysis

import "github.com/ridgeline-go/ridgeline/internal/record"

// Imprecise returns the user's benchmarks whose median more samples should narrow: that of their
// quiet cycles if they can have any, or else of their time.
func (r *Result) Imprecise() map[record.BenchmarkID]bool {
	const quietPrecision, plainPrecision, leastQuiet = 0.01, 0.02, 10
	// Beyond this many lines, a median is known better than it holds from one run to the next.
	const enough = 20
	open := map[record.BenchmarkID]bool{}
	for _, b := range r.Benchmarks {
		metric, precision, least := b.Metric(record.TimeUnit), plainPrecision, 0
		if b.Metric(string(record.QuietShare)) != nil {
			metric, precision, least = b.Metric(string(record.QuietCycles)), quietPrecision, leastQuiet
		}
		id := record.BenchmarkID{Package: b.Package, Name: b.Name}
		if metric == nil {
			open[id] = least > 0
			continue
		}
		low, high := metric.Bounds()
		open[id] = len(metric.Samples) < least || len(b.Metrics[0].Samples) < enough && high-low > 2*precision*metric.Median
	}
	return open
}
