// Package analysis turns what was read into numbers and findings. Each kind
// of finding is a type with its sentence.
//
// A [Builder] takes inputs. Package profile merges them into what the host
// delivers, and package placement puts the user's benchmarks under that roof,
// as package inference does a model's nodes. Package projection takes both to other hosts.
// Packages compare and entitle start from the [Result].
package analysis

import (
	"io"

	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/projection"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Result is one host's profile, and the user's code under its roof.
type Result struct {
	*profile.Profile
	placement.Placed
	Models []*inference.Model
	// Elsewhere is nil unless other hosts were given.
	Elsewhere *projection.Result
}

// Builder merges inputs. Its zero value is ready.
type Builder struct {
	inputs  []*profile.Input
	rules   []workrule.Rule
	request projection.Request
	result  *Result // nil after a change
}

// Add takes the input over.
func (b *Builder) Add(input *profile.Input) { b.inputs, b.result = append(b.inputs, input), nil }

// AddText reads decoded benchmark text. source names it in warnings, and may be "".
func (b *Builder) AddText(source string, text io.Reader) error {
	file, err := benchtext.Parse(text)
	if err != nil {
		return err
	}
	input, err := profile.FromText(source, file)
	if err != nil {
		return err
	}
	b.Add(input)
	return nil
}

// OfText analyses one decoded benchmark text.
func OfText(text io.Reader) (*Result, error) {
	var b Builder
	if err := b.AddText("", text); err != nil {
		return nil, err
	}
	return b.Result()
}

// Assume supplies facts to the benchmarks that a rule of --work matches. Later rules win.
func (b *Builder) Assume(text string) error {
	rule, err := workrule.Parse(text)
	if err == nil {
		b.rules, b.result = append(b.rules, rule), nil
	}
	return err
}

// ProjectOnto asks for estimates on other hosts, which may have prices.
func (b *Builder) ProjectOnto(hosts []projection.Host, prices map[string]float64) {
	b.request.Hosts, b.request.Prices, b.result = hosts, prices, nil
}

// AddEvidence lets a surveyed benchmark be explained again on those. Like the text, it keeps a benchmark's first survey.
func (b *Builder) AddEvidence(id record.BenchmarkID, evidence projection.Evidence) {
	if b.request.Evidence == nil {
		b.request.Evidence = map[record.BenchmarkID]projection.Evidence{}
	}
	if b.request.Evidence[id] == nil {
		b.request.Evidence[id], b.result = evidence, nil
	}
}

// Result analyses what has been added. It refuses suite results from different hosts.
func (b *Builder) Result() (*Result, error) {
	if b.result != nil {
		return b.result, nil
	}
	p, err := profile.Merge(b.inputs)
	if err != nil {
		return nil, err
	}
	for _, rule := range b.rules {
		if err := p.Assume(rule); err != nil {
			return nil, err
		}
	}
	r := &Result{Profile: p, Placed: placement.Place(p)}
	for _, trace := range p.Traces {
		r.Models = append(r.Models, inference.Place(p, trace))
	}
	r.Elsewhere = projection.Project(p, r.Workloads, r.Models, b.request)
	b.result = r
	return r, nil
}
