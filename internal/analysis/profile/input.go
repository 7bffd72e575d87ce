package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Input is the samples and facts of one file.
type Input struct {
	Source      string // the file's name, or ""
	Runs        []*Run
	Benchmarks  []*Benchmark // with samples, but without their statistics
	Traces      []*record.Trace
	Skipped     []Skip      // benchmarks that are not the suite's
	Diagnostics Diagnostics // but for those of its runs
	// Digest is the same for two texts with the same results. It is 0 for a saved profile.
	Digest uint64
	Blocks map[uint64]bool // as in benchtext.File
}

// Run is what one run of the suite, or one saved profile, says about a host.
type Run struct {
	Source string // the file's name, or ""
	Host
	Diagnostics Diagnostics
	Cases       []*Case
	Skipped     []Skip

	// procs is the -N suffix of a run without host facts: all that tells of its size.
	procs string
}

func (r *Run) hasFacts() bool { return len(r.Diagnostics.Runs) > 0 }

// ErrNoResults refuses an input that has none.
var ErrNoResults = errors.New("no benchmark results: want the output of `go test -bench` or `ridgeline run`, " +
	"a saved profile, or a trace of ONNX Runtime")

// ErrFailedRun refuses the text of a run in which everything failed or was skipped.
var ErrFailedRun = errors.New("no benchmark results")

// FromText takes a file over, and refuses one without results. source may be "".
func FromText(source string, file *benchtext.File) (*Input, error) {
	in := &Input{
		Source: source, Digest: file.Digest, Blocks: file.Blocks,
		Benchmarks: make([]*Benchmark, 0, len(file.Others)),
	}
	for i, series := range file.Others {
		if len(series.Metrics) > 0 {
			in.Benchmarks = append(in.Benchmarks, benchmarkOf(file, series))
		}
		file.Others[i] = nil // a million of them need not be held twice
	}
	results := len(in.Benchmarks)
	for _, text := range file.Runs {
		in.Runs = append(in.Runs, RunsOf(source, text)...)
		results += len(text.Cases)
	}
	switch {
	case results > 0, LeavesSomeOut(file.Samplings):
	case len(file.Gaps) > 0:
		return nil, fmt.Errorf("%w (Benchmark%s: %s)", ErrFailedRun, file.Gaps[0].Name, file.Gaps[0].Reason)
	case len(file.Problems) > 0:
		return nil, fmt.Errorf("%w (%s)", ErrFailedRun,
			strings.Join(file.Problems[:min(3, len(file.Problems))], "; "))
	default:
		return nil, ErrNoResults
	}
	in.addRemarks(file)
	in.AttachMachines()
	return in, nil
}

// LeavesSomeOut reports whether the runner left some out, as it does with what is unchanged. Then a text without results is whole.
func LeavesSomeOut(samplings []record.Sampling) bool {
	return slices.ContainsFunc(samplings, record.Sampling.LeavesOut)
}

// addRemarks takes what a file says besides its results.
func (in *Input) addRemarks(file *benchtext.File) {
	d := &in.Diagnostics
	named := func(text string) string { return strings.TrimPrefix(in.Source+": "+text, ": ") }
	for _, problem := range file.Problems {
		d.Problems = append(d.Problems, named(problem))
	}
	for _, note := range file.Notes {
		d.note(InputRemark{Text: named(note)})
	}
	for _, gap := range file.Gaps {
		skip := record.Skip{Benchmark: record.Title(gap.Package, gap.Name), Reason: gap.Reason}
		in.Skipped = append(in.Skipped, Skip{Skip: skip})
	}
	d.Samplings = file.Samplings
	d.MayLackSome = d.MayLackSome || file.MayLackSome
}

func benchmarkOf(file *benchtext.File, series *benchtext.Series) *Benchmark {
	b := &Benchmark{Context: series.Context, Name: series.Name, Survey: file.Surveys[series], WhyPlain: file.Plain[series]}
	b.RedactSurvey()
	b.Metrics = make([]Metric, len(series.Metrics))
	for i, m := range series.Metrics {
		b.Metrics[i] = Metric{Unit: m.Unit, Better: file.Better[m.Unit], Exact: file.Exact[m.Unit], Summary: stats.Summary{Samples: m.Values}}
	}
	return b
}

// RunsOf returns one run, unless the text has lost the lines that part its runs.
// Then each case is a run of its own, since they may come from several hosts.
func RunsOf(source string, text *benchtext.Run) []*Run {
	whole, setups := readFacts(source, text.Facts)
	var runs []*Run
	if whole.hasFacts() || len(text.Cases) == 0 {
		runs = append(runs, whole)
	}
	measured := map[string]bool{}
	for _, c := range text.Cases {
		base, procs := record.SplitProcs(c.Series.Name)
		r := whole
		if !whole.hasFacts() {
			r = new(*whole)
			r.Processor, r.Platform, r.procs = c.Processor, c.Platform, cmp.Or(procs, "-1")
			runs = append(runs, r)
		}
		values := func(unit record.Unit) []float64 { return c.Values(string(unit)) }
		r.Cases = append(r.Cases, NewCase(c.Name, setups[base], Series{
			Main: values(c.Name.Unit()), Second: values(c.Name.SecondUnit()),
			Quiet: values(c.Name.Unit().Quiet()), QuietPerCycle: values(c.Name.PerCycleUnit().Quiet()),
			QuietShares: values(record.QuietShare),
		}))
		measured[base] = true
	}
	for _, line := range text.Facts {
		if line.Case != nil && !measured[line.Case.Benchmark] {
			skip := record.Skip{Benchmark: line.Case.Benchmark, Reason: "the text has no sample of it"}
			runs[0].Skipped = append(runs[0].Skipped, NewSkip(skip))
		}
	}
	return runs
}

func readFacts(source string, lines []record.Line) (*Run, map[string]*Setup) {
	r, setups := &Run{Source: source}, map[string]*Setup{}
	d := &r.Diagnostics
	for _, line := range lines {
		switch {
		case line.Run != nil:
			r.Run = *line.Run
			d.Runs, d.RoundsPlanned, d.Partial = []int64{r.Timestamp}, r.Options.Rounds, true
		case line.Topology != nil:
			r.Topology = line.Topology
		case line.Case != nil:
			setups[line.Case.Benchmark] = &Setup{*line.Case, r.Timer}
		case line.Skip != nil:
			r.Skipped = append(r.Skipped, NewSkip(*line.Skip))
		case setups[line.Unpinned] != nil:
			setups[line.Unpinned].Pinned = false
		case line.Warning != "":
			d.Notes = append(d.Notes, Recorded{Text: line.Warning})
		case line.End != nil:
			d.RoundsPlanned, d.RoundsCompleted = line.End.Planned, line.End.Completed
			d.Partial = line.End.Completed < line.End.Planned
		}
	}
	return r, setups
}
