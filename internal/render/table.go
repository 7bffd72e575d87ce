// Package render writes profiles as tables, charts and pages. It is apart from
// report so that programs that only measure do not link a plotter.
package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Table is a titled grid of plain text, which each format escapes in its own way.
type Table struct {
	Title string
	Note  string
	// Columns holds the headings. One that starts with ">" is aligned right.
	// A table without headings is a list of names and values.
	Columns []string
	Rows    [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Headings returns the columns' names.
func (t *Table) Headings() []string {
	headings := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		headings[i] = strings.TrimPrefix(column, ">")
	}
	return headings
}

// Right reports whether a column is aligned right.
func (t *Table) Right(column int) bool {
	return column < len(t.Columns) && strings.HasPrefix(t.Columns[column], ">")
}

// Printable spells out whatever could move a terminal's cursor or reorder its text.
func Printable(text string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) || r == utf8.RuneError }
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if hidden(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// TextTables writes the tables that have rows, for a terminal.
func TextTables(w io.Writer, tables ...*Table) error {
	out, separator := bufio.NewWriter(w), ""
	for _, t := range tables {
		if len(t.Rows) > 0 {
			out.WriteString(separator)
			t.writeText(out)
			separator = "\n"
		}
	}
	return out.Flush()
}

func (t *Table) writeText(out *bufio.Writer) {
	const widest = 100 // one long name must not pad every other row
	rows := t.Rows
	if t.Columns != nil {
		rows = append([][]string{t.Headings()}, rows...)
	}
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = min(widest, max(widths[i], utf8.RuneCountInString(Printable(cell))))
		}
	}
	out.WriteString(Printable(t.Title) + "\n")
	for _, row := range rows {
		pending := 0 // spaces, written only if text follows
		for i, cell := range row {
			cell = Printable(cell)
			padding := max(0, widths[i]-utf8.RuneCountInString(cell))
			if pending += 2; t.Right(i) {
				pending, padding = pending+padding, 0
			}
			for ; cell != "" && pending > 0; pending-- {
				out.WriteByte(' ')
			}
			out.WriteString(cell)
			pending += padding
		}
		out.WriteByte('\n')
	}
	if t.Note != "" {
		for _, line := range wrap(Printable(t.Note), 96) {
			out.WriteString("  " + line + "\n")
		}
	}
}

// wrap breaks text at spaces into lines of about width characters.
func wrap(text string, width int) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(text) {
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = word
		case utf8.RuneCountInString(*last+word) < width:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}
