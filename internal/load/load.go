// Package load tells what kind of file an input is, and has the right reader add it to an analysis.
package load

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
	"github.com/ridgeline-go/ridgeline/internal/published"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Into reads benchmark text, a saved profile or a model's trace. Errors and warnings call it name, unless that is "".
func Into(b *analysis.Builder, name string, r io.Reader) error {
	err := add(b, name, r)
	if err != nil && name != "" {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

func add(b *analysis.Builder, name string, r io.Reader) error {
	text, err := input.Decode(r)
	if err != nil {
		return err
	}
	head, _ := text.Peek(4096)
	read := readerOfJSON(bytes.TrimSpace(head))
	if read == nil {
		return b.AddText(name, text)
	}
	in, err := read(name, text)
	if err != nil {
		return err
	}
	b.Add(in)
	return nil
}

// readerOfJSON returns nil for text, which may be that of `go test -json`, or follow a line of JSON logging.
func readerOfJSON(head []byte) func(string, io.Reader) (*profile.Input, error) {
	switch {
	case benchtext.IsTestEvent(head), bytes.Contains(head, []byte("\nBenchmark")), bytes.Contains(head, []byte("\ngoos: ")):
	case orttrace.MayStart(head):
		return readTrace
	case bytes.HasPrefix(head, []byte("{")):
		return published.Read
	}
	return nil
}

func readTrace(source string, r io.Reader) (*profile.Input, error) {
	trace, err := orttrace.Read(cmp.Or(source, "a trace"), r)
	return &profile.Input{Source: source, Traces: []*record.Trace{trace}}, err
}
