package document

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const proseWidth = 96

// Screen is how text is written. The zero value is for a file or a pipe.
type Screen struct {
	// Brief leaves out all but the answer.
	Brief bool
	Color bool
	// Width is 0 for tables of any width.
	Width int
}

// WriteText writes all of it, for a file or a pipe.
func (d *Document) WriteText(w io.Writer) error { return Screen{}.Write(d, w) }

// Write writes the answer and then the body. A document without an answer ends with its warnings and its summary.
func (s Screen) Write(d *Document, w io.Writer) error {
	var blocks []Block
	switch {
	case d.Answer == nil:
		blocks = append(d.Body(Terminal), d.WarningList(), &List{Title: "Summary", Items: d.Summary})
	case s.Brief:
		blocks = d.Answer(true)
	default:
		blocks = slices.Concat(d.Answer(false), d.Body(Terminal), d.nameLists())
	}
	out := textWriter{bufio.NewWriter(w), s}
	blocks = slices.DeleteFunc(flattened(slices.Insert(blocks, 0, Block(d.doubtList()))), Block.isEmpty)
	for i, block := range withTerms(blocks, d.Terms) {
		if i > 0 {
			out.WriteByte('\n')
		}
		switch block := block.(type) {
		case *Table:
			out.table(block)
		case *List:
			out.list(block)
		case *Listing:
			out.listing(block)
		}
	}
	return out.Flush()
}

// nameLists gives the lists that sentences abridge.
func (d *Document) nameLists() (lists []Block) {
	for _, sentence := range d.sentences() {
		if a, abridges := d.Abridged[sentence]; abridges {
			lists = append(lists,
				&List{Title: "The whole list that ends in “" + a.Phrase + "” above", Items: []string{strings.Join(a.Names, ", ")}})
		}
	}
	return lists
}

type textWriter struct {
	*bufio.Writer
	Screen
}

func (w textWriter) styled(text string, style ansi.Style) string {
	if !w.Color || len(style) == 0 || text == "" {
		return text
	}
	return style.Styled(text)
}

func (t Tone) style() ansi.Style {
	switch t {
	case Bad:
		return ansi.Style{}.ForegroundColor(ansi.Red)
	case Good:
		return ansi.Style{}.ForegroundColor(ansi.Green)
	case Caution:
		return ansi.Style{}.ForegroundColor(ansi.Yellow)
	}
	return nil
}

// prose wraps text, with first before its first line and as many spaces before the others.
func (w textWriter) prose(first, text string, style ansi.Style) {
	room := min(proseWidth, cmp.Or(w.Width, 2*proseWidth)-len(first))
	for _, line := range w.wrap(Printable(text), room) {
		w.WriteString(first + w.styled(line, style) + "\n")
		first = strings.Repeat(" ", len(first))
	}
}

func (w textWriter) title(text string, tone Tone) {
	if w.Width == 0 && text != "" {
		w.WriteString(w.styled(Printable(text), tone.style().Bold()) + "\n")
	} else {
		w.prose("", text, tone.style().Bold())
	}
}

func (w textWriter) list(l *List) {
	w.title(l.Title, l.Tone)
	for _, item := range l.Items {
		if l.Title == "" {
			w.prose("", item, ansi.Style{}.Faint())
		} else {
			w.prose("  - ", item, nil)
		}
	}
}

// wrap breaks text at spaces, since ansi.Wrap would also break a flag at its hyphens.
// On a screen, it also breaks a word that is longer than a line. Spaces within a line stay as they are, since they may be in quoted source.
func (s Screen) wrap(text string, room int) []string {
	lines := s.fill(strings.Split(strings.TrimSpace(text), " "), " ", room)
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}

// fill puts as many pieces on each line as fit.
func (s Screen) fill(pieces []string, gap string, room int) (lines []string) {
	for _, word := range pieces {
		switch last := len(lines) - 1; {
		case last >= 0 && width(lines[last]+gap+word) <= room:
			lines[last] += gap + word
		case word == "": // no line starts with a space
		case width(word) > room && strings.Contains(word, " "):
			lines = append(lines, s.wrap(word, room)...)
		case s.Width > 0 && width(word) > room:
			lines = append(lines, strings.Fields(ansi.Hardwrap(ansi.Wrap(word, room, "/."), room, false))...)
		default:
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
