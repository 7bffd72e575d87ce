package profile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Merge pools the inputs, which it leaves as they are. It refuses suite results from different hosts.
func Merge(inputs []*Input) (*Profile, error) {
	p := &Profile{byName: map[record.Name]*Case{}}
	inputs = p.withoutRepeats(inputs)
	var described, bare, incidental []*Run
	for _, in := range inputs {
		for _, r := range in.Runs {
			switch {
			case r.Options.Incidental:
				incidental = append(incidental, r)
			case r.hasFacts():
				described = append(described, r)
			default:
				bare = append(bare, r)
			}
		}
		p.Diagnostics.add(in.Diagnostics)
		p.addTraces(in)
	}
	p.Benchmarks = poolBenchmarks(inputs)
	hidePrintedLabels(p.Benchmarks)
	// Runs with host facts come first, so that they describe the host.
	runs := p.withIncidental(slices.Concat(described, bare), incidental)
	p.origins = originsOf(inputs, runs)
	switch {
	case len(runs) > 0:
		if err := p.mergeRuns(runs); err != nil {
			return nil, err
		}
	case len(p.Benchmarks) > 0:
		p.Processor, p.Platform = p.Benchmarks[0].Processor, p.Benchmarks[0].Platform
	case len(p.Traces) == 0 && !LeavesSomeOut(p.Diagnostics.Samplings):
		return nil, ErrNoResults
	}
	p.addSkippedBenchmarks(inputs)
	p.fitLevels()
	p.findSiblings()
	p.findWarnings()
	return p, nil
}

// addTraces takes copies, for the threads that a rule may give. A trace that is given twice counts once.
func (p *Profile) addTraces(in *Input) {
	for _, trace := range in.Traces {
		isSame := func(known *record.Trace) bool {
			return slices.Equal(known.RunNanos, trace.RunNanos) && slices.EqualFunc(known.Nodes, trace.Nodes, func(a, b *record.Node) bool {
				return a.Name == b.Name && a.Provider == b.Provider && a.Inputs == b.Inputs && slices.Equal(a.Samples, b.Samples)
			})
		}
		if slices.ContainsFunc(p.Traces, isSame) {
			p.Diagnostics.note(RepeatedRun{Source: in.Source})
		} else {
			p.Traces = append(p.Traces, new(*trace))
		}
	}
}

// withIncidental has those of the same host stand in for the cases that the other runs lack.
// One of another host is no reason to refuse the benchmarks that it came with.
func (p *Profile) withIncidental(runs, incidental []*Run) []*Run {
	measured := map[record.Name]bool{}
	for _, r := range runs {
		for _, c := range r.Cases {
			measured[c.Name] = true
		}
	}
	for _, r := range incidental {
		if len(runs) > 0 && checkSameHost(runs[0], r) != nil {
			p.Diagnostics.note(OtherHostLeftOut{Source: r.Source})
			continue
		}
		standIn := *r
		standIn.Cases = filter(r.Cases, func(c *Case) bool { return !measured[c.Name] })
		runs = append(runs, &standIn)
	}
	return runs
}

func (p *Profile) mergeRuns(runs []*Run) error {
	p.Host = runs[0].Host
	var cases []*Case
	var skipped []Skip
	for _, r := range runs {
		if err := checkSameHost(runs[0], r); err != nil {
			return err
		}
	}
	for _, r := range p.onceEach(runs) {
		p.Diagnostics.add(r.Diagnostics)
		cases, skipped = append(cases, r.Cases...), append(skipped, r.Skipped...)
	}
	p.poolCases(cases)
	listed := map[string]bool{}
	for _, skip := range skipped {
		if p.Find(skip.Name) == nil && !listed[skip.Benchmark] {
			p.Skipped, listed[skip.Benchmark] = append(p.Skipped, skip), true
		}
	}
	return nil
}

func (d *Diagnostics) add(other Diagnostics) {
	d.Partial = d.Partial || other.Partial
	d.RoundsPlanned += other.RoundsPlanned
	d.RoundsCompleted += other.RoundsCompleted
	d.Runs = append(d.Runs, other.Runs...)
	for _, problem := range other.Problems {
		if !slices.Contains(d.Problems, problem) {
			d.Problems = append(d.Problems, problem)
		}
	}
	d.MayLackSome = d.MayLackSome || other.MayLackSome
	known := map[record.Sampling]bool{}
	for _, facts := range d.Samplings {
		known[facts] = true
	}
	for _, facts := range other.Samplings {
		if !known[facts] {
			known[facts] = true
			d.Samplings = append(d.Samplings, facts)
		}
	}
	for _, note := range other.Notes {
		d.note(note)
	}
}

func (d *Diagnostics) note(w Warning) {
	if !slices.Contains(d.Notes, w) {
		d.Notes = append(d.Notes, w)
	}
}

// addSkippedBenchmarks lists those that are not the suite's.
func (p *Profile) addSkippedBenchmarks(inputs []*Input) {
	var skipped []Skip
	for _, in := range inputs {
		skipped = append(skipped, in.Skipped...)
	}
	if len(skipped) == 0 {
		return
	}
	measured, listed := map[string]bool{}, map[string]bool{}
	for _, b := range p.Benchmarks {
		title := record.Title(b.Package, b.Name)
		base, _ := record.SplitProcs(title)
		measured[title], measured[base] = true, true
	}
	for _, skip := range skipped {
		switch {
		case listed[skip.Benchmark]:
		case measured[skip.Benchmark]:
			p.Diagnostics.note(SamplesLeftOut{Skip: skip.Skip})
		default:
			p.Skipped = append(p.Skipped, skip)
		}
		listed[skip.Benchmark] = true
	}
}

func checkSameHost(a, b *Run) error {
	var difference string
	switch differences := a.Machine().Differences(b.Machine()); {
	case len(differences) > 0:
		difference = fmt.Sprintf("%s: %q and %q", differences[0].Fact, differences[0].One, differences[0].Other)
	case a.procs != "" && b.procs != "" && a.procs != b.procs:
		difference = "their GOMAXPROCS differ, and no host facts say more"
	default:
		return nil
	}
	sources := a.Source + " and " + b.Source
	if a.Source == b.Source {
		sources = strings.TrimSuffix("two runs in "+a.Source, " in ")
	}
	return fmt.Errorf("%s hold the suite's results from different hosts (%s), which are never pooled: "+
		"report each alone, or use `ridgeline compare`", sources, difference)
}
