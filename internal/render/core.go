package render

import (
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// coreTable puts each class of instruction's rate and latency side by side.
func (f figures) coreTable() *document.Table {
	t := document.NewTable("What instructions cost", document.Words("kind"),
		document.Numbers("per cycle, delivered", "per cycle, quiet", "latency, delivered", "latency, quiet"))
	t.Note = "A latency is in cycles. Width is a mix of instructions that no one unit limits, and forward is a load of what was just stored. " +
		"A mispredict's latency is its penalty."
	listed := map[record.Kind]bool{}
	for _, c := range f.Family(record.Core) {
		kind := record.Kind(strings.TrimSuffix(string(c.Name.Kind), string(record.Kind("").Latency())))
		if listed[kind] {
			continue
		}
		listed[kind] = true
		rate, latency := f.Find(record.CoreCase(kind)), f.Find(record.CoreCase(kind.Latency()))
		if kind == record.Mispredict {
			rate, latency = nil, rate
		}
		t.Add(append(append([]string{string(kind)}, perCycleCells(rate)...), perCycleCells(latency)...)...)
	}
	return t
}

// perCycleCells gives the delivered figure and the quiet one. The case may be nil.
func perCycleCells(c *profile.Case) []string {
	cells := []string{phrase.None, phrase.None}
	for i := 0; c != nil; i, c = i+1, c.Quiet {
		if c.Second != nil {
			cells[i] = phrase.Measured(c.Second)
		}
	}
	return cells
}
