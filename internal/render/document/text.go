package document

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	proseWidth = 96
	widestCell = 100 // one long name must not pad every other row
)

// WriteText writes the body, the warnings and then the summary, for a terminal.
func (d *Document) WriteText(w io.Writer) error {
	out, separator := bufio.NewWriter(w), ""
	for _, block := range append(d.Body(Terminal), &List{"Warnings", d.Warnings}, &List{"Summary", d.Summary}) {
		if block.isEmpty() {
			continue
		}
		out.WriteString(separator)
		switch block := block.(type) {
		case *Table:
			block.writeText(out)
		case *List:
			block.writeText(out)
		}
		separator = "\n"
	}
	return out.Flush()
}

func (l *List) writeText(out *bufio.Writer) {
	out.WriteString(Printable(l.Title) + "\n")
	for _, item := range l.Items {
		indent := "  - "
		for _, line := range wrap(item) {
			out.WriteString(indent + Printable(line) + "\n")
			indent = "    "
		}
	}
}

func (t *Table) writeText(out *bufio.Writer) {
	var widths []int
	for row := range t.textRows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = min(widestCell, max(widths[i], width(Printable(cell))))
		}
	}
	out.WriteString(Printable(t.Title) + "\n")
	for row := range t.textRows {
		t.writeRow(out, row, widths)
	}
	for _, line := range wrap(Printable(t.Note)) {
		out.WriteString("  " + line + "\n")
	}
}

// textRows yields the headings, if there are any, and then the rows.
func (t *Table) textRows(yield func([]string) bool) {
	if t.Columns == nil || yield(t.headings()) {
		slices.Values(t.Rows)(yield)
	}
}

func (t *Table) writeRow(out *bufio.Writer, row []string, widths []int) {
	const gap = 2
	pending := 0 // spaces, written only if text follows
	for i, cell := range row {
		cell = Printable(cell)
		before, after := 0, max(0, widths[i]-width(cell))
		if t.isRight(i) {
			before, after = after, 0
		}
		for pending += gap + before; cell != "" && pending > 0; pending-- {
			out.WriteByte(' ')
		}
		out.WriteString(cell)
		pending += after
	}
	out.WriteByte('\n')
}

// wrap breaks text at spaces alone. ansi.Wordwrap would also break a flag at its hyphens.
func wrap(text string) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && width(lines[last]+word) < proseWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// width returns the columns that printable text takes in a terminal.
func width(text string) int {
	if isPlainASCII(text) {
		return len(text)
	}
	return ansi.StringWidth(text)
}
