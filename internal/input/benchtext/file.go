// Package benchtext reads the output of `go test -bench`.
//
// That output is mixed with whatever the benchmarks print and a log adds, so
// [Parse] has three stages. The first takes off a log's prefixes and unwraps `go
// test -json`. The second picks out what package testing wrote, wherever in a line
// that starts, and joins a result that a benchmark's own printing has split. What is
// left is clean benchmark text for one benchfmt.Reader, whose results the third stage
// gathers into series. benchfmt is handed one line at a time, so the stages stay in step.
//
// A block is the output of one test binary, from its goos line to its PASS. A label
// is a "key: value" line other than those that testing prints.
package benchtext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// File is all that one input holds.
type File struct {
	Runs   []*Run    // of the suite
	Others []*Series // benchmarks that are not the suite's
	// Surveys holds what `ridgeline survey` says of some of the others.
	Surveys map[*Series]*record.Survey
	// Samplings holds what the runner says of the results that it took, and Plain why some have no quiet figure.
	Samplings []record.Sampling
	Plain     map[*Series]string
	// Better holds the direction of each unit for which a Unit line gives one.
	Better map[string]record.Direction
	// Exact holds the units of which a Unit line says that one sample is enough.
	Exact map[string]bool
	// Gaps holds the others that are known to be there, but have no result to go by.
	Gaps []Gap
	// Problems names failures, damaged lines and cut-off output.
	Problems []string
	// Notes names what was left out without putting the rest in doubt.
	Notes []string
	// MayLackSome says that a benchmark that is not in the text may have been lost from it.
	MayLackSome bool
	// Digest is the same for two texts with the same result lines.
	Digest uint64
	// Blocks holds the same for each block whose samples vary.
	Blocks map[uint64]bool
}

// Gap is a benchmark without a result, and why.
type Gap struct {
	Package string
	Name    string // without "Benchmark"; it stands for its sub-benchmarks too
	Reason  string
	Failed  bool
}

// Append adds lines that [Parse] reads back as the gap, and as a problem if it failed.
func (g Gap) Append(text []byte) []byte {
	outcome := "SKIP"
	if g.Failed {
		outcome = "FAIL"
	}
	reason := strings.Join(strings.Fields(redact.Text(g.Reason)), " ")
	return fmt.Appendf(text, "pkg: %s\n--- %s: Benchmark%s (%s)\n", g.Package, outcome, g.Name, reason)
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
	// OwnLabels is those of them that stand in the header, where a test cannot have printed them.
	OwnLabels string
	// LabelDigest, unless "", stands for all the labels, of which some have been left out.
	LabelDigest string
}

// Series is the samples of one benchmark.
type Series struct {
	*Context
	Name    string // without "Benchmark", with any -N
	Metrics []Metric

	lastBlock int
}

// Metric is the samples of one unit, in the order taken.
type Metric struct {
	Unit   string
	Values []float64

	earlier int // how many values came before the series' last block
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

func (s *Series) add(unit string, values ...float64) {
	i := s.index(unit)
	if i < 0 {
		i, s.Metrics = len(s.Metrics), append(s.Metrics, Metric{Unit: unit})
	}
	s.Metrics[i].Values = append(s.Metrics[i].Values, values...)
}
