package document

import (
	"bufio"
	"html/template"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Listing is lines whose spaces are kept, such as source code.
type Listing struct {
	Title, Heading string
	Lines          []ListedLine
}

// ListedLine is one of those. It stands out if it is marked.
type ListedLine struct {
	Text     string
	IsMarked bool
}

func (l *Listing) isEmpty() bool { return len(l.Lines) == 0 }

// listing cuts a line at the edge of the screen, since its next row would pass for another line.
func (w textWriter) listing(l *Listing) {
	write := func(text string, style ansi.Style) {
		if text = "  " + Printable(text); w.Width > 0 {
			text = ansi.Truncate(text, w.Width, "…")
		}
		w.WriteString(w.styled(text, style) + "\n")
	}
	w.title(l.Title, Plain)
	write(l.Heading, ansi.Style{}.Faint())
	for _, line := range l.Lines {
		if line.IsMarked {
			write(line.Text, ansi.Style{}.Bold())
		} else {
			write(line.Text, nil)
		}
	}
}

// writeMarkdown indents it, since a line of it could end any fence.
func (l *Listing) writeMarkdown(out *bufio.Writer) {
	out.WriteString("\n    " + Printable(l.Heading) + "\n")
	for _, line := range l.Lines {
		out.WriteString("    " + Printable(line.Text) + "\n")
	}
}

func listingLines(l *Listing) template.HTML {
	var out strings.Builder
	out.WriteString(`<span class="heading">` + escaped(l.Heading) + "</span>\n")
	for _, line := range l.Lines {
		if line.IsMarked {
			out.WriteString("<mark>" + escaped(line.Text) + "</mark>\n")
		} else {
			out.WriteString(escaped(line.Text) + "\n")
		}
	}
	return template.HTML(out.String())
}
