// Package document is the one model behind every output format.
//
// A command's view builds a [Document] of plain text, and a [Format] writes it,
// escaping that text in its own way. So a format that is added to [Formats]
// works for every command.
package document

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ridgeline-go/ridgeline/internal/render/chart"
)

// Document is one command's answer. Its large parts are functions, so that a
// format pays only for those that it writes.
type Document struct {
	Title string
	// Doubts holds the reasons to distrust all the rest. Every format has them first.
	Doubts []string
	// Terms are explained at the top of a page, and in a terminal where they first appear.
	Terms     []Term
	Lead      []Fact     // under the title of a page
	Headlines []Headline // on a page
	Summary   []string
	// Verdict is the tone of the summary's first sentence, if that is one.
	Verdict  Tone
	Warnings []string
	// Abridged holds what sentences of the summary and the warnings leave out.
	Abridged map[string]Abridgement
	Method   []string // at the end of a page

	// Answer returns what a terminal shows first, or in brief alone. It may be nil.
	Answer func(brief bool) []Block
	// Workloads returns what a page opens with, and Findings what follows its summary. Either may be nil.
	Workloads, Findings func() []Block
	// Body returns the tables and lists of reference.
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
type Headline struct {
	Label, Value, Unit, Spread, Detail string
	// Uncertain marks a wide spread.
	Uncertain bool
}

// Abridgement is a phrase such as "22 more", and the whole list.
type Abridgement struct {
	Phrase string
	Names  []string
}

// Abridge notes that a sentence has a phrase in the place of some names. It does nothing for "".
func (d *Document) Abridge(sentence, phrase string, names []string) {
	if d.Abridged == nil {
		d.Abridged = map[string]Abridgement{}
	}
	if phrase != "" {
		d.Abridged[sentence] = Abridgement{phrase, names}
	}
}

func (d *Document) doubtList() *List {
	return &List{Title: "Reasons to distrust these results", Items: d.Doubts, Tone: Bad}
}

// sentences returns all that may be abridged.
func (d *Document) sentences() []string { return slices.Concat(d.Doubts, d.Summary, d.Warnings) }

// WarningList returns the warnings as a block.
func (d *Document) WarningList() *List {
	return &List{Title: "Warnings", Items: d.Warnings, Tone: Caution}
}

// Tone is what colour says where there is any. The words always say it too.
type Tone int

// The tones. Neutral sets a verdict apart that is neither good nor bad.
const (
	Plain Tone = iota
	Neutral
	Good
	Bad
	Caution
)

// Block is a *Table, a *List, a *Listing or a *Card. An empty one is not written.
type Block interface{ isEmpty() bool }

// List is sentences under a title.
type List struct {
	Title string
	Items []string
	Tone  Tone
}

func (l *List) isEmpty() bool { return len(l.Items) == 0 }

// Table is a titled grid.
type Table struct {
	Title   string
	Note    string
	Columns []Column // nil for names and values, which need no headings
	Rows    [][]string
	// Tones and Links are by row. A link leads from a row's name to an ID on the page.
	Tones map[int]Tone
	Links map[int]string
	// Stacks has a phone wrap each row, so that its name and its figures are seen together.
	Stacks bool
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

// ToneLast gives the last row a tone.
func (t *Table) ToneLast(tone Tone) {
	if t.Tones == nil {
		t.Tones = map[int]Tone{}
	}
	if tone != Plain {
		t.Tones[len(t.Rows)-1] = tone
	}
}

// LinkLast gives the last row a link.
func (t *Table) LinkLast(id string) {
	if t.Links == nil {
		t.Links = map[int]string{}
	}
	t.Links[len(t.Rows)-1] = id
}

// WithoutEmptyColumns drops those that have no text in any row.
func (t *Table) WithoutEmptyColumns() *Table {
	return t.without(func(i int) bool { return !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[i] != "" }) })
}

// WithoutColumns drops those with some headings.
func (t *Table) WithoutColumns(headings ...string) *Table {
	return t.without(func(i int) bool { return slices.Contains(headings, t.Columns[i].Heading) })
}

func (t *Table) without(isDropped func(column int) bool) *Table {
	for i := len(t.Columns) - 1; i >= 0; i-- {
		if !isDropped(i) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for r := range t.Rows {
			t.Rows[r] = slices.Delete(t.Rows[r], i, i+1)
		}
	}
	return t
}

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
	// Switches labels each of the views' choices.
	Switches []string
}

// View is a figure. Where a section has several, a switch for each of Choices picks one.
type View struct {
	Choices []string
	Figure  *chart.Figure
	Finding string
	// Pinned says that it has the user's own code. Its section comes early and opens with it, and it is printed.
	Pinned bool
	ID     string
}

// Sections returns the figures, if there are any.
func (d *Document) Sections() []Section {
	if d.Figures == nil {
		return nil
	}
	return d.Figures()
}

// logCommand matches the start of what GitHub Actions, Azure Pipelines or TeamCity would obey in a job's log.
var logCommand = regexp.MustCompile(`##\w*\[|(?:^|\s)::[\w-]+(?: |::)`)

// disarmed spells out one character of each such command, as JSON would.
func disarmed(text string) string {
	if !strings.Contains(text, "##") && !strings.Contains(text, "::") {
		return text
	}
	return logCommand.ReplaceAllStringFunc(text, func(command string) string {
		at := strings.IndexAny(command, "#:") + 1
		return fmt.Sprintf(`%s\u%04x%s`, command[:at], command[at], command[at+1:])
	})
}

// Printable spells out whatever could move a terminal's cursor, reorder its text or command a CI log.
func Printable(text string) string {
	text = disarmed(text)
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
