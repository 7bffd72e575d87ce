package render

import (
	"bufio"
	"fmt"
	"html/template"
	"io"
	"strings"
)

// markdownText escapes whatever Markdown, or GitHub's additions to it, would act on.
func markdownText(text string) string {
	text = Printable(text)
	word := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' || text[i] >= '0' && text[i] <= '9')
	}
	var out strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '<' || c == '>' || c == '&' || c == '@':
			fmt.Fprintf(&out, "&#%d;", c)
			continue
		case strings.IndexByte("\\`*[]|~#!$", c) >= 0, c == '_' && (!word(i-1) || !word(i+1)),
			c == ':' && i+1 < len(text) && text[i+1] != ' ', c == '.' && strings.HasSuffix(text[:i], "www"):
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// Markdown writes the page for a CI summary or a pull request. Long tables are folded.
func (p *Page) Markdown(w io.Writer) error {
	const longTable = 15
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "## Ridgeline: %s\n", markdownText(p.Title))
	bullets := func(lines []string) {
		for i, line := range lines {
			if i == 0 {
				out.WriteByte('\n')
			}
			fmt.Fprintf(out, "- %s\n", markdownText(line))
		}
	}
	for _, sentence := range p.Summary {
		fmt.Fprintf(out, "\n**%s**\n", markdownText(sentence))
	}
	var lead []string
	for i := 0; p.Lead != nil && i < len(p.Lead.Rows); i++ {
		lead = append(lead, strings.Join(p.Lead.Rows[i], ": "))
	}
	bullets(lead)
	if len(p.Headlines) > 0 {
		headlines := &Table{Columns: []string{"figure", ">median", "unit", "detail"}}
		for _, h := range p.Headlines {
			headlines.Add(h.Label, h.Value, h.Unit, h.Detail)
		}
		headlines.writeMarkdown(out)
	}
	if len(p.Warnings) > 0 {
		out.WriteString("\n### Warnings\n")
		bullets(p.Warnings)
	}
	for _, t := range p.Tables {
		if len(t.Rows) > longTable {
			fmt.Fprintf(out, "\n<details><summary>%s</summary>\n", template.HTMLEscapeString(Printable(t.Title)))
			t.writeMarkdown(out)
			out.WriteString("\n</details>\n")
		} else if len(t.Rows) > 0 {
			fmt.Fprintf(out, "\n### %s\n", markdownText(t.Title))
			t.writeMarkdown(out)
		}
	}
	return out.Flush()
}

func (t *Table) writeMarkdown(out *bufio.Writer) {
	row := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + markdownText(cell) + " ")
		}
		out.WriteString("|\n")
	}
	headings := t.Headings()
	if len(headings) == 0 {
		headings = make([]string, len(t.Rows[0]))
	}
	out.WriteByte('\n')
	row(headings)
	for i := range headings {
		if t.Right(i) {
			out.WriteString("|--:")
		} else {
			out.WriteString("|---")
		}
	}
	out.WriteString("|\n")
	for _, cells := range t.Rows {
		row(cells)
	}
	if t.Note != "" {
		fmt.Fprintf(out, "\n%s\n", markdownText(t.Note))
	}
}
