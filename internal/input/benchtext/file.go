// Package benchtext reads saved benchmark output in the forms that people have
// it. [Decode] undoes compression and encodings, and [Parse] undoes colour,
// timestamps and `go test -json`, has benchfmt read each result, and groups them.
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
	// Better holds "higher" or "lower" for each unit that a Unit line gives a direction.
	Better map[string]string
	// Problems names failures and damaged lines, each as "line N: …".
	Problems []string
	// Unclosed says that `go test` printed results but no PASS, FAIL or ok after them.
	Unclosed bool
}

// Run is one run of the suite.
type Run struct {
	Facts  []record.Line // empty if they were lost
	Series []*Series
}

// Context is what the "key: value" lines before a result say.
type Context struct {
	Package, CPU, Platform string
	Labels                 string // any other keys, as "key=value …"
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

// SplitProcs parts a name from its "-N" suffix, which may be GOMAXPROCS.
func SplitProcs(name string) (base, suffix string) {
	i := len(name)
	for i > 0 && name[i-1] >= '0' && name[i-1] <= '9' {
		i--
	}
	if i < 2 || i == len(name) || name[i-1] != '-' {
		return name, ""
	}
	return name[:i-1], name[i-1:]
}
