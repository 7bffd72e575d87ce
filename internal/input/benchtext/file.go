// Package benchtext reads the output of `go test -bench`.
//
// [Parse] has three stages. The first unwraps `go test -json`. The second takes
// out the lines that benchfmt does not know, such as failures and host facts,
// and joins a result that a benchmark's own printing has split. What is left is
// clean benchmark text for one benchfmt.Reader, whose results the third stage
// gathers into series. benchfmt is handed one line at a time, so the stages stay in step.
package benchtext

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// File is all that one input holds.
type File struct {
	Runs   []*Run    // of the suite
	Others []*Series // benchmarks that are not the suite's
	// Surveys holds what `ridgeline survey` says of some of the others.
	Surveys map[*Series]*record.Survey
	// Better holds the direction of each unit for which a Unit line gives one.
	Better map[string]record.Direction
	// Problems names failures and damaged lines, each as "line N: …".
	Problems []string
	// Unclosed says that `go test` printed results but no PASS, FAIL or ok after them.
	Unclosed bool
}

// Run is one run of the suite.
type Run struct {
	Facts []record.Line // empty if they were lost
	Cases []Case
}

// Case is the samples of one of the suite's benchmarks.
type Case struct {
	Name record.Name
	*Series
}

// Context is what the "key: value" lines before a result say.
type Context struct {
	Package, Processor, Platform string
	Labels                       string // any other keys, as "key=value …"
}

// Series is the samples of one benchmark.
type Series struct {
	*Context
	Name    string // without "Benchmark", with any -N
	Metrics []Metric
}

// Metric is the samples of one unit, in the order taken.
type Metric struct {
	Unit   string
	Values []float64
}

// Values returns the samples in unit.
func (s *Series) Values(unit string) []float64 {
	if i := s.index(unit); i >= 0 {
		return s.Metrics[i].Values
	}
	return nil
}

func (s *Series) index(unit string) int {
	return slices.IndexFunc(s.Metrics, func(m Metric) bool { return m.Unit == unit })
}

func (s *Series) add(unit string, value float64) {
	i := s.index(unit)
	if i < 0 {
		i, s.Metrics = len(s.Metrics), append(s.Metrics, Metric{Unit: unit})
	}
	s.Metrics[i].Values = append(s.Metrics[i].Values, value)
}
