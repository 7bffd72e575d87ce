package document

import (
	"bufio"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markdownText escapes whatever Markdown, or GitHub's additions to it, would act on.
func markdownText(text string) string {
	text = Printable(text)
	var out strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case strings.IndexByte("<>&@", c) >= 0:
			fmt.Fprintf(&out, "&#%d;", c)
		case needsBackslash(text, i):
			out.WriteString(`\` + text[i:i+1])
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

func needsBackslash(text string, i int) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && text[i] < utf8.RuneSelf &&
			unicode.In(rune(text[i]), unicode.Letter, unicode.Digit)
	}
	switch text[i] {
	case '_': // means nothing inside a word
		return !inWord(i-1) || !inWord(i+1)
	case ':': // could start an emoji or a link
		return i+1 < len(text) && text[i+1] != ' '
	case '.':
		return strings.HasSuffix(text[:i], "www")
	}
	return strings.IndexByte("\\`*[]|~#!$", text[i]) >= 0
}

// WriteMarkdown writes a page without its figures, for a CI summary or a pull request.
func (d *Document) WriteMarkdown(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "## Ridgeline: %s\n", markdownText(d.Title))
	writeMarkdownBlocks(out, []Block{d.doubtList()})
	for _, term := range d.Terms {
		fmt.Fprintf(out, "\n*%s*\n", markdownText(term.Meaning))
	}
	writeMarkdownBlocks(out, call(d.Workloads))
	for i, sentence := range d.Summary {
		if i == 0 && d.Verdict != Plain {
			fmt.Fprintf(out, "\n**%s**\n", markdownText(sentence))
		} else {
			fmt.Fprintf(out, "\n%s\n", markdownText(sentence))
		}
	}
	writeMarkdownBlocks(out, call(d.Findings))
	var lead []string
	for _, fact := range d.Lead {
		lead = append(lead, fact.Name+": "+fact.Value)
	}
	writeMarkdownItems(out, lead)
	if len(d.Headlines) > 0 {
		headlines := NewTable("", Words("figure"), Numbers("median"), Words("unit", "95% CI", "detail"))
		for _, h := range d.Headlines {
			headlines.Add(h.Label, h.Value, h.Unit, h.Spread, h.Detail)
		}
		headlines.writeMarkdown(out)
	}
	writeMarkdownBlocks(out, slices.Concat([]Block{d.WarningList()}, d.Body(Page), d.nameLists()))
	return out.Flush()
}

func writeMarkdownBlocks(out *bufio.Writer, blocks []Block) {
	for _, block := range flattened(blocks) {
		if !block.isEmpty() {
			writeMarkdownBlock(out, block)
		}
	}
}

func writeMarkdownHeading(out *bufio.Writer, title string) {
	if title != "" {
		fmt.Fprintf(out, "\n### %s\n", markdownText(title))
	}
}

// writeMarkdownBlock folds a long table away.
func writeMarkdownBlock(out *bufio.Writer, block Block) {
	const longTable = 15
	switch block := block.(type) {
	case *List:
		writeMarkdownHeading(out, block.Title)
		writeMarkdownItems(out, block.Items)
	case *Listing:
		writeMarkdownHeading(out, block.Title)
		block.writeMarkdown(out)
	case *Table:
		if len(block.Rows) <= longTable {
			writeMarkdownHeading(out, block.Title)
			block.writeMarkdown(out)
			return
		}
		fmt.Fprintf(out, "\n<details><summary>%s</summary>\n", template.HTMLEscapeString(Printable(block.Title)))
		block.writeMarkdown(out)
		out.WriteString("\n</details>\n")
	}
}

func writeMarkdownItems(out *bufio.Writer, items []string) {
	if len(items) > 0 {
		out.WriteByte('\n')
	}
	for _, item := range items {
		fmt.Fprintf(out, "- %s\n", markdownText(item))
	}
}

func (t *Table) writeMarkdown(out *bufio.Writer) {
	row := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + markdownText(cell) + " ")
		}
		out.WriteString("|\n")
	}
	headings := t.headings()
	if len(headings) == 0 {
		headings = make([]string, len(t.Rows[0]))
	}
	out.WriteByte('\n')
	row(headings)
	for i := range headings {
		if t.isRight(i) {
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
