package published

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Read takes a saved profile's samples and facts. All that follows from
// them is worked out again, so a profile merges like the text that it came from.
func Read(source string, r io.Reader) (*profile.Input, error) {
	lists, data, err := readMembers(r)
	// The version comes first, since a later one may give a key another type.
	switch version := versionOf(data); {
	case version > SchemaVersion:
		return nil, fmt.Errorf("the profile has schema version %d, and this Ridgeline reads up to %d: upgrade it",
			version, SchemaVersion)
	case err != nil:
		return nil, fmt.Errorf("the profile is cut off or damaged: %w", err)
	case version < 1:
		return nil, errors.New("this JSON is not a Ridgeline profile: it has no metadata.schema_version")
	}
	var p Profile
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, fmt.Errorf("the profile is damaged: %w", err)
	}
	in, err := p.restore(source, lists.benchmarks)
	if err == nil {
		in.Traces, err = restoreTraces(p.Models, lists.nodes)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the profile is damaged: %w", err)
	case len(in.Runs)+len(in.Benchmarks)+len(in.Traces) == 0 && !profile.LeavesSomeOut(in.Diagnostics.Samplings):
		return nil, profile.ErrNoResults
	}
	return in, nil
}

// versionOf returns 0 for JSON that gives none.
func versionOf(data []byte) int {
	var header struct {
		Metadata struct {
			Version int `json:"schema_version"`
		} `json:"metadata"`
	}
	_ = json.Unmarshal(data, &header)
	return header.Metadata.Version
}

func (p *Profile) restore(source string, benchmarks []*profile.Benchmark) (*profile.Input, error) {
	d := p.Metadata.Diagnostics
	in := &profile.Input{Source: source, Benchmarks: benchmarks, Diagnostics: profile.Diagnostics{
		Problems: d.Problems, MayLackSome: len(d.Problems) > 0,
		Notes: convert(d.Notes, func(text string) profile.Warning { return profile.Recorded{Text: text} }),
	}}
	run, err := p.restoreRun(source)
	if len(d.Samplings) > 0 && err == nil {
		err = json.Unmarshal(d.Samplings, &in.Diagnostics.Samplings)
	}
	if err != nil {
		return nil, err
	}
	for _, saved := range p.Skipped {
		if skip := profile.NewSkip(record.Skip(saved)); skip.Name.Family == "" {
			in.Skipped = append(in.Skipped, skip)
		} else {
			run.Skipped = append(run.Skipped, skip)
		}
	}
	if len(run.Cases) > 0 || run.Topology != nil {
		in.Runs = []*profile.Run{run}
	}
	in.AttachMachines()
	if slices.ContainsFunc(d.Notes, func(note string) bool { return strings.Contains(note, "are from another host") }) {
		in.AttachMachinesLeftOut()
	}
	return in, nil
}

func (p *Profile) restoreRun(source string) (*profile.Run, error) {
	m, d := p.Metadata, p.Metadata.Diagnostics
	run := &profile.Run{
		Source: source,
		Host: profile.Host{
			Run: record.Run{
				Timestamp: m.Timestamp, Platform: m.Platform, Compiler: m.Compiler,
				Timer: m.Timer, Processor: m.Processor, Model: m.Model, Features: m.Features,
			},
			Topology: p.Topology.restore(),
		},
		Diagnostics: profile.Diagnostics{
			Partial: d.Partial, RoundsPlanned: d.RoundsPlanned, RoundsCompleted: d.RoundsCompleted, Runs: d.Runs,
		},
		Cases: convert(append(p.Measurements(), slices.DeleteFunc(p.Unpooled, isNil)...), (*Measurement).restore),
	}
	if len(m.Options) == 0 {
		return run, nil
	}
	return run, json.Unmarshal(m.Options, &run.Options)
}

func (b *Benchmark) restore() (*profile.Benchmark, error) {
	damaged := func(m Metric) bool {
		return len(m.Samples) == 0 ||
			slices.ContainsFunc(m.Samples, func(v float64) bool { return !record.IsSample(v) })
	}
	if b == nil || len(b.Metrics) == 0 || slices.ContainsFunc(b.Metrics, damaged) {
		return nil, errors.New("a benchmark's raw samples are missing or out of range")
	}
	restored := &profile.Benchmark{
		Context: &benchtext.Context{
			Package: b.Package, Processor: b.Processor, Platform: b.Platform,
			Labels: b.Labels, OwnLabels: b.Labels, LabelDigest: b.LabelDigest,
		},
		Name: b.Name, WhyPlain: b.WhyPlain, Assumed: (*workrule.Facts)(b.Assumed),
		Metrics: convert(b.Metrics, func(m Metric) profile.Metric {
			return profile.Metric{
				Unit: m.Unit, Better: record.Direction(m.Better), Exact: m.Exact,
				Summary: stats.Summary{Samples: m.Samples},
			}
		}),
	}
	var err error
	if restored.Assumed != nil {
		err = restored.Assumed.Check()
	}
	if err == nil && len(b.Machines) > 0 {
		err = json.Unmarshal(b.Machines, &restored.Machines)
	}
	if err == nil && len(b.Survey) > 0 {
		err = json.Unmarshal(b.Survey, &restored.Survey)
		restored.RedactSurvey()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name, err)
	}
	return restored, nil
}
