package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// readProfile takes a saved profile's samples and facts. All that follows from
// them is worked out again, so a profile merges like the text that it came from.
func readProfile(source string, r io.Reader) (*profile.Input, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	if err := checkVersion(data); err != nil {
		return nil, err
	}
	var p Profile
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, fmt.Errorf("the profile is damaged: %w", err)
	}
	in, err := p.restore(source)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the profile is damaged: %w", err)
	case len(in.Runs)+len(in.Benchmarks) == 0:
		return nil, profile.ErrNoResults
	}
	return in, nil
}

// checkVersion comes first, since a later version may give a key another type.
func checkVersion(data []byte) error {
	var header struct {
		Metadata struct {
			Version int `json:"schema_version"`
		} `json:"metadata"`
	}
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return fmt.Errorf("the profile is cut off or damaged: %w", err)
	case header.Metadata.Version < 1:
		return errors.New("this JSON is not a Ridgeline profile: it has no metadata.schema_version")
	case header.Metadata.Version > SchemaVersion:
		return fmt.Errorf("the profile has schema version %d, and this Ridgeline reads up to %d: upgrade it",
			header.Metadata.Version, SchemaVersion)
	}
	return nil
}

func (p *Profile) restore(source string) (*profile.Input, error) {
	in := &profile.Input{Problems: p.Metadata.Diagnostics.Problems}
	run, err := p.restoreRun(source)
	if err != nil {
		return nil, err
	}
	if len(run.Cases) > 0 || run.Topology != nil {
		in.Runs = []*profile.Run{run}
	}
	for _, saved := range p.Benchmarks {
		b, err := saved.restore()
		if err != nil {
			return nil, err
		}
		in.Benchmarks = append(in.Benchmarks, b)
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
				Timer: m.Timer, Processor: m.Processor, Features: m.Features,
			},
			Topology: p.Topology.restore(),
		},
		Diagnostics: profile.Diagnostics{
			Partial: d.Partial, RoundsPlanned: d.RoundsPlanned, RoundsCompleted: d.RoundsCompleted, Runs: d.Runs,
			Notes: convert(d.Notes, func(text string) profile.Warning { return profile.Recorded{Text: text} }),
		},
		Cases:   convert(append(p.Measurements(), slices.DeleteFunc(p.Unpooled, isNil)...), (*Measurement).restore),
		Skipped: convert(p.Skipped, func(s Skip) profile.Skip { return profile.NewSkip(record.Skip(s)) }),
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
		Context: &benchtext.Context{Package: b.Package, Processor: b.Processor, Platform: b.Platform, Labels: b.Labels},
		Name:    b.Name, Assumed: (*workrule.Facts)(b.Assumed),
		Metrics: convert(b.Metrics, func(m Metric) profile.Metric {
			return profile.Metric{
				Unit: m.Unit, Better: record.Direction(m.Better),
				Summary: stats.Summary{Samples: m.Samples},
			}
		}),
	}
	var err error
	if restored.Assumed != nil {
		err = restored.Assumed.Check()
	}
	if err == nil && len(b.Survey) > 0 {
		err = json.Unmarshal(b.Survey, &restored.Survey)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name, err)
	}
	return restored, nil
}
