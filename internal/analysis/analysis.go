// Package analysis turns what was read into numbers and typed findings. It
// writes no English but its errors: render/wording words the findings.
//
// A [Builder] takes inputs. Package profile merges them into what the host
// delivers, and package placement puts the user's benchmarks under that roof.
// Packages compare and entitle start from the [Result].
package analysis

import (
	"fmt"
	"io"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
)

// Result is one host's profile, and the user's code under its roof.
type Result struct {
	*profile.Profile
	placement.Placed
}

// Builder merges inputs. Its zero value is ready.
type Builder struct {
	inputs []*profile.Input
	rules  []workrule.Rule
	result *Result // nil after a change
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

// Assume supplies facts to the benchmarks that a rule matches. Later rules win.
func (b *Builder) Assume(rule workrule.Rule) { b.rules, b.result = append(b.rules, rule), nil }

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
		if !slices.ContainsFunc(p.Benchmarks, func(b *profile.Benchmark) bool { return rule.Matches(b.Name) }) {
			return nil, fmt.Errorf("the work rule for %q matches no benchmark", rule.Names)
		}
		p.Assume(rule)
	}
	b.result = &Result{p, placement.Place(p)}
	return b.result, nil
}

// Holder keeps a Builder inside a public type, which embeds it and so exports
// nothing more. [Inside] gives this module's own packages the Builder back.
type Holder struct{ builder Builder }

func (h *Holder) held() *Builder { return &h.builder }

// Inside returns the Builder in a value that embeds a [Holder].
func Inside(outer interface{ held() *Builder }) *Builder { return outer.held() }
