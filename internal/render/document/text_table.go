package document

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	columnGap         = 2
	widestCell        = 100 // one long name must not pad every other row
	narrowestWords    = 15
	mostNamingColumns = 3
)

// placed is a column of a table, and the width that it gets.
type placed struct{ index, width int }

func (w textWriter) table(t *Table) {
	w.title(t.Title, Plain)
	columns, fits := w.layOut(t)
	if fits && t.Columns != nil {
		w.row(t, t.headings(), columns, ansi.Style{}.Faint())
	}
	for i, row := range t.Rows {
		if fits {
			w.row(t, row, columns, t.Tones[i].style())
		} else {
			w.stackedRow(t, row, t.Tones[i].style())
		}
	}
	w.prose("  ", t.Note, ansi.Style{}.Faint())
}

// layOut makes the table fit the screen if it can: first by wrapping long headings, and then the widest columns of words.
func (s Screen) layOut(t *Table) (columns []placed, fits bool) {
	var cellWidths []int
	for _, row := range t.Rows {
		for i, cell := range row {
			if i == len(cellWidths) {
				cellWidths = append(cellWidths, 0)
			}
			cellWidths[i] = min(widestCell, max(cellWidths[i], width(Printable(cell))))
		}
	}
	headings := append(t.headings(), make([]string, len(cellWidths))...)
	excess, unwrapped, narrowest := -s.Width, slices.Clone(cellWidths), slices.Clone(cellWidths)
	for i, cells := range cellWidths {
		heading := Printable(headings[i])
		columns = append(columns, placed{i, max(cells, min(widestCell, width(heading)))})
		excess += columnGap + columns[i].width
		if !t.isRight(i) {
			narrowest[i] = min(cells, narrowestWords)
		}
		for word := range strings.FieldsSeq(heading) {
			unwrapped[i] = max(unwrapped[i], min(width(word), narrowestWords))
			narrowest[i] = max(narrowest[i], min(width(word), narrowestWords))
		}
	}
	if s.Width == 0 {
		return columns, true
	}
	return columns, narrow(columns, narrowest, narrow(columns, unwrapped, excess)) <= 0
}

// narrow takes up to an excess from the columns that are furthest above their least widths, and returns what is left of it.
func narrow(columns []placed, least []int, excess int) int {
	spare := func(c placed) int { return c.width - least[c.index] }
	for ; excess > 0; excess-- {
		widest := slices.MaxFunc(columns, func(a, b placed) int { return spare(a) - spare(b) })
		if spare(widest) <= 0 {
			break
		}
		columns[widest.index].width--
	}
	return excess
}

// stackedRow is for a table that is too wide. It gives the cells that name the row, and under them each other one after its heading.
func (w textWriter) stackedRow(t *Table, row []string, style ansi.Style) {
	named := 1
	for named < len(row) && (t.isRight(named-1) || !t.isRight(named)) && named < mostNamingColumns {
		named++
	}
	var pieces []string
	for i := named; i < len(row); i++ {
		if row[i] != "" && i < len(t.Columns) {
			pieces = append(pieces, Printable(strings.TrimSpace(t.Columns[i].Heading+" "+row[i])))
		}
	}
	w.prose("  ", strings.Join(row[:named], " "), style.Bold())
	const indent = "    "
	for _, line := range w.fill(pieces, " · ", w.Width-len(indent)) {
		w.WriteString(indent + w.styled(line, style) + "\n")
	}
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
