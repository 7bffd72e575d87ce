package render

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/ridgeline-go/ridgeline/report"
)

// Text writes the profile's tables, and then its warnings, for a terminal.
func Text(w io.Writer, p *report.Profile) error {
	// What the user's own code does comes last, where a terminal leaves it in view.
	tables := slices.Concat(HostTables(p), suiteTables(p), []*Table{byteRateTable(p), partTable(p), workloadTable(p)})
	for i, w := range p.Workloads {
		tables = append(tables, Bullets(fmt.Sprintf("%d. %s", i+1, workloadName(w)), slices.Concat(w.Advice, w.Notes)))
	}
	return TextTables(w, append(tables, Bullets("Warnings", p.Warnings))...)
}

// Bullets returns sentences as a table for TextTables.
func Bullets(title string, sentences []string) *Table {
	t := &Table{Title: title}
	for _, sentence := range sentences {
		bullet := "- "
		for _, line := range wrap(sentence, 96) {
			t.Add(bullet + line)
			bullet = "  "
		}
	}
	return t
}

// JSON writes value, indented.
func JSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
