// Package document is the one model behind every output format.
//
// A command's view builds a [Document] of plain text, and a [Format] writes it,
// escaping that text in its own way. So a format that is added to [Formats]
// works for every command.
package document

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ridgeline-go/ridgeline/internal/render/chart"
)

// Document is one command's answer. Its large parts are functions, so that a
// format pays only for those that it writes.
type Document struct {
	Title     string
	Lead      []Fact     // under the title of a page
	Headlines []Headline // on a page
	Summary   []string   // the verdict: first on a page, and last in a terminal
	Warnings  []string
	Method    []string // at the end of a page

	// Body returns the tables and lists. A terminal leaves its last lines in
	// view and a page its first, so the order may depend on the medium.
	Body func(Medium) []Block
	// Figures returns the charts. It is nil if there are none.
	Figures func() []Section
	// Records adds a header and then one row for each figure, for a spreadsheet.
	Records func(add func(...Field))
	// Data returns the value that encoding/json turns into the published JSON.
	Data func() (any, error)
}

// Medium is where a document is read.
type Medium int

// The media.
const (
	Terminal Medium = iota
	Page
)

// Fact is a name and its value.
type Fact struct{ Name, Value string }

// Headline is a figure in large type.
type Headline struct{ Label, Value, Unit, Detail string }

// Block is a *Table or a *List. An empty one is not written.
type Block interface{ isEmpty() bool }

// List is sentences under a title.
type List struct {
	Title string
	Items []string
}

func (l *List) isEmpty() bool { return len(l.Items) == 0 }

// Table is a titled grid.
type Table struct {
	Title   string
	Note    string
	Columns []Column // nil for names and values, which need no headings
	Rows    [][]string
}

func (t *Table) isEmpty() bool { return len(t.Rows) == 0 }

// Column is a table's heading, and how its cells are aligned.
type Column struct {
	Heading string
	Right   bool
}

// Words returns columns that are aligned left.
func Words(headings ...string) []Column { return columns(headings, false) }

// Numbers returns columns that are aligned right.
func Numbers(headings ...string) []Column { return columns(headings, true) }

func columns(headings []string, right bool) []Column {
	all := make([]Column, len(headings))
	for i, heading := range headings {
		all[i] = Column{heading, right}
	}
	return all
}

// NewTable returns a table with each group of columns in turn.
func NewTable(title string, groups ...[]Column) *Table {
	t := &Table{Title: title}
	for _, group := range groups {
		t.Columns = append(t.Columns, group...)
	}
	return t
}

// FactTable returns the facts as a table.
func FactTable(title string, facts []Fact) *Table {
	t := &Table{Title: title}
	for _, fact := range facts {
		t.Add(fact.Name, fact.Value)
	}
	return t
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (t *Table) headings() []string {
	headings := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		headings[i] = column.Heading
	}
	return headings
}

func (t *Table) isRight(column int) bool { return column < len(t.Columns) && t.Columns[column].Right }

// Section is one subject: its figures, how to read them, and what they show.
type Section struct {
	ID      string
	Heading string
	Reading string
	Views   []View
}

// View is a figure. Where a section has several, a switch for each of Choices picks one.
type View struct {
	Choices []string
	Figure  *chart.Figure
	Finding string
}

// Sections returns the figures, if there are any.
func (d *Document) Sections() []Section {
	if d.Figures == nil {
		return nil
	}
	return d.Figures()
}

// Printable spells out whatever could move a terminal's cursor or reorder its text.
func Printable(text string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) || r == utf8.RuneError }
	if isPlainASCII(text) || !strings.ContainsFunc(text, hidden) {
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

// isPlainASCII spares most of a table's cells the Unicode tables, which are slow over a million rows.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}
