package profile

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// origins says which inputs things came from. It is empty unless there are several.
type origins struct {
	ofNotes map[Warning][]string
	ofCases map[record.Name][]string
	ofHost  []string
}

// Origins returns the inputs that a warning is about, or none if there is only one or its sentence names them.
func (p *Profile) Origins(w Warning) (sources []string) {
	switch w := w.(type) {
	case Recorded:
		return p.origins.ofNotes[w]
	case InputProblem, InputRemark, RepeatedRun, OtherHostLeftOut, SamplesLeftOut, NoFigure:
		return nil
	case interface{ names() []record.Name }:
		for _, name := range w.names() {
			sources = withSources(sources, p.origins.ofCases[name]...)
		}
		return sources
	}
	return p.origins.ofHost
}

func withSources(sources []string, more ...string) []string {
	for _, source := range more {
		if source != "" && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// originsOf takes the runs that were merged, the one that describes the host first.
func originsOf(inputs []*Input, runs []*Run) (o origins) {
	if len(inputs) < 2 {
		return o
	}
	o.ofNotes, o.ofCases = map[Warning][]string{}, map[record.Name][]string{}
	for _, in := range inputs {
		for _, note := range in.Diagnostics.Notes {
			o.ofNotes[note] = withSources(o.ofNotes[note], in.Source)
		}
	}
	for _, r := range runs {
		for _, note := range r.Diagnostics.Notes {
			o.ofNotes[note] = withSources(o.ofNotes[note], r.Source)
		}
		for _, c := range r.Cases {
			o.ofCases[c.Name] = withSources(o.ofCases[c.Name], r.Source)
		}
		if r.Options.Incidental == runs[0].Options.Incidental {
			o.ofHost = withSources(o.ofHost, r.Source)
		}
	}
	return o
}
