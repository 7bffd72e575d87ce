package survey

import (
	"bytes"
	"fmt"
	"io"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/load"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Load is like [load.Into], and also takes a survey's evidence.
func Load(inputs *analysis.Builder, name string, r io.Reader) error {
	text, err := input.Decode(r)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if head, _ := text.Peek(100); !evidence.IsNext(text) || !evidence.MayStart(head) {
		return load.Into(inputs, name, text)
	}
	file, err := evidence.Read(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	result, err := Explain(file)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, explained := range result.Reports {
		inputs.AddEvidence(explained.ID(), explained)
	}
	return load.Into(inputs, name, bytes.NewReader(result.Text))
}
