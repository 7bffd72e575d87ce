package benchtext

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/input/redact"
)

// Limits on what is remembered of one text.
const (
	maxRemarks    = 20
	maxGaps       = 100_000
	maxDirections = 10_000
)

type remark struct {
	line int
	text string
}

// remarks holds the first few of what is wrong with a text, each once.
type remarks struct {
	first []remark
	more  int
}

func (r *remarks) add(line int, text string) {
	text = fmt.Sprintf("%.200s", redact.Text(text))
	switch {
	case slices.ContainsFunc(r.first, func(earlier remark) bool { return earlier.text == text }):
	case len(r.first) == maxRemarks:
		r.more++
	default:
		r.first = append(r.first, remark{line, text})
	}
}

func (r *remarks) list(what string) (texts []string) {
	for _, one := range r.first {
		texts = append(texts, fmt.Sprintf("line %d: %s", one.line, one.text))
	}
	if r.more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more lines %s", r.more, what))
	}
	return texts
}
