package report

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func (b *Builder) addText(source, prefix string, r io.Reader) error {
	file, err := benchtext.Parse(r)
	if err != nil {
		return err
	}
	file.Others = slices.DeleteFunc(file.Others, func(s *benchtext.Series) bool { return len(s.Metrics) == 0 })
	if len(file.Others) == 0 && !slices.ContainsFunc(file.Runs, func(r *benchtext.Run) bool { return len(r.Series) > 0 }) {
		return noResults(file.Problems)
	}
	for _, problem := range file.Problems {
		b.problems = append(b.problems, prefix+problem)
	}
	if file.Unclosed {
		b.problems = append(b.problems, prefix+"the output ends without PASS or ok, so it may be cut off")
	}
	for _, r := range file.Runs {
		b.runs = append(b.runs, runsOf(source, r)...)
	}
	b.benchmarks = slices.Grow(b.benchmarks, len(file.Others))
	for i, s := range file.Others {
		benchmark := &Benchmark{
			Name: s.Name, Package: s.Package, Processor: s.CPU, Platform: s.Platform, Labels: s.Labels,
			Metrics: make([]Metric, len(s.Metrics)),
		}
		if survey := file.Surveys[s]; survey != nil {
			if benchmark.Survey, err = json.Marshal(survey); err != nil {
				return err
			}
		}
		for j, m := range s.Metrics {
			benchmark.Metrics[j] = Metric{Unit: m.Unit, Better: file.Better[m.Unit], Summary: Summary{Samples: m.Values}}
		}
		b.benchmarks, file.Others[i] = append(b.benchmarks, benchmark), nil
	}
	return nil
}

// runsOf returns one run, unless the text has lost the lines that part its
// runs and its results come from several hosts.
func runsOf(source string, text *benchtext.Run) []*run {
	facts, setups := readFacts(source, text.Facts)
	var runs []*run
	if len(facts.metadata.Diagnostics.Runs) > 0 || len(text.Series) == 0 {
		runs = append(runs, facts)
	}
	measured := map[string]bool{}
	for _, s := range text.Series {
		base, procs := benchtext.SplitProcs(s.Name)
		r := facts
		if len(facts.metadata.Diagnostics.Runs) == 0 {
			r = new(*facts)
			r.metadata.Processor, r.metadata.Platform, r.procs = s.CPU, s.Platform, cmp.Or(procs, "-1")
			runs = append(runs, r)
		}
		name, _ := record.ParseName(base)
		r.measurements = append(r.measurements,
			newMeasurement(name, setups[base], s.Values(string(name.Unit())), s.Values(string(name.SecondUnit()))))
		measured[base] = true
	}
	for _, line := range text.Facts {
		if c := line.Case; c != nil && !measured[c.Benchmark] {
			runs[0].skipped = append(runs[0].skipped, Skip{c.Benchmark, "the text has no sample of it"})
		}
	}
	return runs
}

func readFacts(source string, lines []record.Line) (*run, map[string]*Setup) {
	r, setups := &run{source: source}, map[string]*Setup{}
	meta, diagnostics := &r.metadata, &r.metadata.Diagnostics
	for _, line := range lines {
		switch {
		case line.Run != nil:
			facts := line.Run
			meta.Timestamp, meta.Platform, meta.Compiler = facts.Timestamp, facts.Platform, facts.Compiler
			meta.Timer, meta.Processor, meta.Features = facts.Timer, facts.Processor, facts.Features
			meta.Options, _ = json.Marshal(facts.Options) // strings and integers always marshal
			diagnostics.Runs, diagnostics.RoundsPlanned, diagnostics.Partial = []int64{facts.Timestamp}, facts.Options.Rounds, true
		case line.Topology != nil:
			r.topology = newTopology(line.Topology)
		case line.Case != nil:
			c := line.Case
			setups[c.Benchmark] = &Setup{
				Kernel: c.Kernel, PlainGo: c.Portable, Workers: len(c.CPUs), CPUs: append([]int{}, c.CPUs...), Pinned: c.Pinned, Timer: meta.Timer,
				WorkingSet: c.WorkingSet, TotalWorkingSet: c.TotalSet, CacheShare: c.CacheShare, PartlyL2: c.PartlyL2,
				PageSize: c.PageSize, HugePages: c.HugePages, WorkPerPass: c.WorkPerPass, DotLength: c.DotLength,
			}
		case line.Skip != nil:
			r.skipped = append(r.skipped, Skip(*line.Skip))
		case setups[line.Unpinned] != nil:
			setups[line.Unpinned].Pinned = false
		case line.Warning != "":
			diagnostics.Notes = append(diagnostics.Notes, line.Warning)
		case line.End != nil:
			diagnostics.RoundsPlanned, diagnostics.RoundsCompleted = line.End.Planned, line.End.Completed
			diagnostics.Partial = line.End.Completed < line.End.Planned
		}
	}
	return r, setups
}
