// Package report turns saved benchmark output into a [Profile]. It reads only
// that text, never the host that it runs on, so a file gives the same profile
// anywhere.
//
// [Read] takes one input, and a [Builder] merges several. The types marshal to the JSON
// that profile.schema.json describes, and later releases only add to them.
package report

import (
	"io"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/load"
	"github.com/ridgeline-go/ridgeline/internal/published"
)

// Read returns the profile of one input. See [Builder.Add] for what that may be.
func Read(r io.Reader) (*Profile, error) {
	var b Builder
	if err := b.Add("", r); err != nil {
		return nil, err
	}
	return b.Profile()
}

// Builder merges inputs into one profile. Its zero value is ready.
type Builder struct{ inputs analysis.Builder }

// Add reads benchmark text, a saved profile or ONNX Runtime's, plain or gzipped, in UTF-8 or in
// UTF-16 with a byte-order mark. The text may come from `go test -v` or `-json`,
// or from a CI log. Errors and warnings call the input name.
func (b *Builder) Add(name string, r io.Reader) error { return load.Into(&b.inputs, name, r) }

// Assume supplies missing facts to the benchmarks whose names match. A rule is
// "REGEXP=KEY=VALUE,…", as for `ridgeline report --work`. Later rules win.
func (b *Builder) Assume(rule string) error { return b.inputs.Assume(rule) }

// Profile merges what has been added. It refuses suite results from different hosts.
func (b *Builder) Profile() (*Profile, error) {
	result, err := b.inputs.Result()
	if err != nil {
		return nil, err
	}
	return published.ProfileOf(result)
}
