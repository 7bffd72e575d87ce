package render

import (
	"encoding/json"
	"io"

	"github.com/ridgeline-go/ridgeline/report"
)

// Text writes the profile's tables, and then its warnings, for a terminal.
func Text(w io.Writer, p *report.Profile) error {
	tables := append(HostTables(p), resultTables(p)...)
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
