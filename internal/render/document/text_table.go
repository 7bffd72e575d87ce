package document

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	columnGap  = 2
	widestCell = 100 // one long name must not pad every other row
)

// placed is a column of a table, and the width that it gets.
type placed struct{ index, width int }

func (w textWriter) table(t *Table) {
	w.title(t.Title, Plain)
	for i, columns := range w.layOut(t) {
		if i > 0 {
			w.WriteByte('\n')
		}
		if t.Columns != nil {
			w.row(t, t.headings(), columns, ansi.Style{}.Faint())
		}
		for i, row := range t.Rows {
			w.row(t, row, columns, t.Tones[i].style())
		}
	}
	w.prose("  ", t.Note, ansi.Style{}.Faint())
}

// layOut narrows the columns of words until the table fits the screen. If that is not
// enough, it parts the columns into several groups, which each repeat those that name a row.
func (s Screen) layOut(t *Table) (groups [][]placed) {
	var all []placed
	measure := func(row []string) {
		for i, cell := range row {
			if i == len(all) {
				all = append(all, placed{index: i})
			}
			all[i].width = min(widestCell, max(all[i].width, width(Printable(cell))))
		}
	}
	measure(t.headings())
	for _, row := range t.Rows {
		measure(row)
	}
	if narrowed, fits := s.narrowed(t, all); fits {
		return [][]placed{narrowed}
	}
	keys := 1
	for keys < len(all)-1 && (t.isRight(keys-1) || !t.isRight(keys)) && keys < 3 {
		keys++
	}
	for start := keys; start < len(all); {
		end := t.afterColumn(start)
		group, _ := s.narrowed(t, slices.Concat(all[:keys], all[start:end]))
		for ; end < len(all); end = t.afterColumn(end) {
			wider, fits := s.narrowed(t, slices.Concat(all[:keys], all[start:t.afterColumn(end)]))
			if !fits {
				break
			}
			group = wider
		}
		groups, start = append(groups, group), end
	}
	return groups
}

// afterColumn passes over the columns without a heading too, which belong to the one before.
func (t *Table) afterColumn(i int) int {
	i++
	for i < len(t.Columns) && t.Columns[i].Heading == "" {
		i++
	}
	return i
}

func (s Screen) narrowed(t *Table, columns []placed) (result []placed, fits bool) {
	narrowest := min(18, s.Width/4)
	result, excess := slices.Clone(columns), -s.Width
	for _, c := range columns {
		excess += columnGap + c.width
	}
	for ; excess > 0 && s.Width > 0; excess-- {
		widest := -1
		for i, c := range result {
			if !t.isRight(c.index) && c.width > narrowest && (widest < 0 || c.width > result[widest].width) {
				widest = i
			}
		}
		if widest < 0 {
			return result, len(columns) == 1
		}
		result[widest].width--
	}
	return result, true
}

// row goes on to further lines for a cell that is too wide for the screen.
func (w textWriter) row(t *Table, row []string, columns []placed, style ansi.Style) {
	var line strings.Builder
	for depth, more := 0, true; more; depth++ {
		line.Reset()
		more = false
		pending := 0 // spaces, written only if text follows
		for _, c := range columns {
			var text string
			if c.index < len(row) {
				var goesOn bool
				text, goesOn = w.lineOf(Printable(row[c.index]), c.width, depth)
				more = more || goesOn
			}
			before, after := 0, max(0, c.width-width(text))
			if t.isRight(c.index) {
				before, after = after, 0
			}
			for pending += columnGap + before; text != "" && pending > 0; pending-- {
				line.WriteByte(' ')
			}
			line.WriteString(text)
			pending += after
		}
		w.WriteString(w.styled(line.String(), style))
		w.WriteByte('\n')
	}
}

func (s Screen) lineOf(cell string, room, depth int) (text string, goesOn bool) {
	if s.Width > 0 && width(cell) > room {
		if lines := s.wrap(cell, room); depth < len(lines) {
			return lines[depth], depth+1 < len(lines)
		}
		return "", false
	}
	if depth > 0 {
		return "", false
	}
	return cell, false
}
