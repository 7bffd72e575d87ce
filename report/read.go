package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/orttrace"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
	"github.com/ridgeline-go/ridgeline/internal/record"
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
type Builder struct{ holder }

type holder = analysis.Holder

func (b *Builder) inputs() *analysis.Builder { return analysis.Inside(&b.holder) }

// Add reads benchmark text, a saved profile or ONNX Runtime's, plain or gzipped, in UTF-8 or in
// UTF-16 with a byte-order mark. The text may come from `go test -v` or `-json`,
// or from a CI log. Errors and warnings call the input name.
func (b *Builder) Add(name string, r io.Reader) error {
	err := b.add(name, r)
	if err != nil && name != "" {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

func (b *Builder) add(name string, r io.Reader) error {
	text, err := input.Decode(r)
	if err != nil {
		return err
	}
	head, _ := text.Peek(4096)
	read := readerOfJSON(bytes.TrimSpace(head))
	if read == nil {
		return b.inputs().AddText(name, text)
	}
	in, err := read(name, text)
	if err != nil {
		return err
	}
	b.inputs().Add(in)
	return nil
}

// readerOfJSON returns nil for text, which may be that of `go test -json`, or follow a line of JSON logging.
func readerOfJSON(head []byte) func(string, io.Reader) (*profile.Input, error) {
	switch {
	case benchtext.IsTestEvent(head), bytes.Contains(head, []byte("\nBenchmark")), bytes.Contains(head, []byte("\ngoos: ")):
	case orttrace.MayStart(head):
		return readTrace
	case bytes.HasPrefix(head, []byte("{")):
		return readProfile
	}
	return nil
}

func readTrace(source string, r io.Reader) (*profile.Input, error) {
	trace, err := orttrace.Read(cmp.Or(source, "a trace"), r)
	return &profile.Input{Source: source, Traces: []*record.Trace{trace}}, err
}

// Assume supplies missing facts to the benchmarks whose names match. A rule is
// "REGEXP=KEY=VALUE,…", as for `ridgeline report --work`. Later rules win.
func (b *Builder) Assume(rule string) error {
	parsed, err := workrule.Parse(rule)
	if err != nil {
		return err
	}
	b.inputs().Assume(parsed)
	return nil
}

// Profile merges what has been added. It refuses suite results from different hosts.
func (b *Builder) Profile() (*Profile, error) {
	result, err := b.inputs().Result()
	if err != nil {
		return nil, err
	}
	return publish(result)
}
