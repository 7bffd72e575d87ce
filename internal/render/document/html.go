package document

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/render/chart"
)

//go:embed page.html
var pageTemplate string

//go:embed page.css
var pageStyle string

// htmlPage is a document with its parts made, for the template.
type htmlPage struct {
	*Document
	Style template.CSS
	// Leading holds the sections that follow the workloads, and Others the rest.
	Leading, Others             []Section
	Workloads, Findings, Tables []htmlBlock
	Contents                    []Link
	// Opening is the start of the summary, and Rest is folded away.
	Opening, Rest []string
}

// htmlBlock has one of its first four fields set.
type htmlBlock struct {
	Table   *Table
	List    *List
	Card    *Card
	Listing *Listing
	// Inner holds a card's blocks, and Folded hides a long table at first.
	Inner  []htmlBlock
	Folded bool
}

func htmlBlocks(blocks []Block, longestShown int) (all []htmlBlock) {
	for _, block := range blocks {
		if block.isEmpty() {
			continue
		}
		switch block := block.(type) {
		case *Table:
			all = append(all, htmlBlock{Table: block, Folded: len(block.Rows) > longestShown})
		case *List:
			all = append(all, htmlBlock{List: block})
		case *Listing:
			all = append(all, htmlBlock{Listing: block})
		case *Card:
			all = append(all, htmlBlock{Card: block, Inner: htmlBlocks(block.Blocks, longestShown)})
		}
	}
	return all
}

// WriteHTML writes the page as one file that needs nothing else.
func (d *Document) WriteHTML(w io.Writer) error {
	sections := d.Sections()
	layout, err := template.New("").Funcs(template.FuncMap{
		"switches": switches, "class": viewClass, "rows": tableRows, "listed": listingLines, "text": Printable, "prose": prose,
		"sentence": d.sentence, "segment": segmentStyle,
		"svg": func(view View) (template.HTML, error) { return inlineSVG(view, len(sections) <= mostSectionsForPhones) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	const longAnswer, longReference = 100, 8
	page := htmlPage{
		Document: d, Style: template.CSS(pageStyle),
		Workloads: htmlBlocks(call(d.Workloads), longAnswer), Findings: htmlBlocks(call(d.Findings), longAnswer),
		Tables: htmlBlocks(d.Body(Page), longReference),
	}
	for _, section := range sections {
		if slices.ContainsFunc(section.Views, isPinned) && len(page.Workloads) > 0 {
			page.Leading = append(page.Leading, section)
		} else {
			page.Others = append(page.Others, section)
		}
	}
	const longSummary, opening = 10, 6
	if page.Opening = d.Summary; len(d.Summary) > longSummary {
		page.Opening, page.Rest = d.Summary[:opening], d.Summary[opening:]
	}
	page.listContents()
	return layout.Execute(w, page)
}

func call(blocks func() []Block) []Block {
	if blocks == nil {
		return nil
	}
	return blocks()
}

func (p *htmlPage) listContents() {
	add := func(present bool, label, id string) {
		if present {
			p.Contents = append(p.Contents, Link{label, id})
		}
	}
	add(len(p.Workloads) > 0, "Your code", "code")
	for _, section := range p.Leading {
		add(true, section.Heading, section.ID)
	}
	add(len(p.Workloads) > 0, "This host", "host")
	const most = 24
	for i, section := range p.Others {
		add(i < most, section.Heading, section.ID)
	}
	add(len(p.Tables) > 0, "Tables", "tables")
	add(len(p.Method) > 0, "Method", "method")
}

func escaped(text string) string { return template.HTMLEscapeString(Printable(text)) }

var (
	// unbroken matches a position, a flag, and a number with its unit or its spread.
	unbroken = regexp.MustCompile(`\b[\w-]{1,24}\.\w+:\d+|\B--[a-z][\w-]{0,24}|\b\d[\d.]* (±[\d.]+%|[KMGT]iB)`)
	longName = regexp.MustCompile(`\S{25,}`)
	// qualified matches where a function's name follows its package or its type.
	qualified = regexp.MustCompile(`(\w{3}\.)([A-Z(]\w{5})`)
	// codeSpan also matches a quotation of the user's source, whose backquotes are its own.
	codeSpan = regexp.MustCompile("“[^”]*”|`[^`“]+`")
)

// prose is like breakable, for a sentence of ours, in which backquotes mark code.
func prose(text string) template.HTML {
	return template.HTML(codeSpan.ReplaceAllStringFunc(breakable(text), func(span string) string {
		if code, isCode := strings.CutPrefix(span, "`"); isCode {
			return "<code>" + strings.TrimSuffix(code, "`") + "</code>"
		}
		return span
	}))
}

// breakable escapes a text, and says where its lines should and should not be broken.
func breakable(text string) string {
	text = longName.ReplaceAllStringFunc(escaped(text),
		func(name string) string { return strings.ReplaceAll(name, "/", "/<wbr>") })
	text = qualified.ReplaceAllString(text, "$1<wbr>$2")
	return unbroken.ReplaceAllString(text, `<span class="whole">$0</span>`)
}

// sentence makes the phrase that abridges some names open their list.
func (d *Document) sentence(text string) template.HTML {
	a, abridges := d.Abridged[text]
	at := strings.LastIndex(text, a.Phrase)
	if !abridges || at < 0 {
		return prose(text)
	}
	id := slices.Index(d.sentences(), text)
	return template.HTML(fmt.Sprintf(`%s<a href="#names%d">%s</a>%s<span class="names" id="names%[2]d">%[5]s</span>`,
		prose(text[:at]), id, escaped(a.Phrase), prose(text[at+len(a.Phrase):]), prose(strings.Join(a.Names, ", "))))
}

func segmentStyle(s Segment) template.CSS {
	return template.CSS(fmt.Sprintf("flex-grow:%.0f;background:#%06x", 1000*s.Share, uint32(s.Color)))
}

// mostSectionsForPhones keeps a page with very many charts from holding each of them twice.
const mostSectionsForPhones = 40

// inlineSVG is safe to embed because the SVG writer escapes all text.
func inlineSVG(view View, forPhonesToo bool) (template.HTML, error) {
	var svg strings.Builder
	if !forPhonesToo {
		err := view.Figure.SVG(&svg)
		return template.HTML(svg.String()), err
	}
	for _, layout := range []struct {
		class  string
		figure *chart.Figure
	}{{"wide", view.Figure}, {"narrow", view.Figure.Narrowed()}} {
		svg.WriteString(`<div class="` + layout.class + `">`)
		if err := layout.figure.SVG(&svg); err != nil {
			return "", err
		}
		svg.WriteString("</div>")
	}
	return template.HTML(svg.String()), nil
}

// Class is its name in the page's style.
func (t Tone) Class() string {
	switch t {
	case Bad:
		return "bad"
	case Good:
		return "good"
	case Caution:
		return "caution"
	}
	return ""
}

// tableRows writes a table's body. A template takes many seconds over a long one.
func tableRows(t *Table) template.HTML {
	const longCell = 16
	var out strings.Builder
	for r, row := range t.Rows {
		if class := t.Tones[r].Class(); class != "" {
			out.WriteString(`<tr class="` + class + `">`)
		} else {
			out.WriteString("<tr>")
		}
		link := t.Links[r]
		for i, cell := range row {
			out.WriteString("<td")
			if t.isRight(i) {
				out.WriteString(` class="n"`)
			} else if len(cell) > longCell {
				out.WriteString(` class="long"`)
			}
			if t.Stacks && i < len(t.Columns) && t.isRight(i) && t.Columns[i].Heading != "" {
				out.WriteString(` data-heading="` + escaped(t.Columns[i].Heading) + `"`)
			}
			content := escaped(cell)
			if len(cell) > longCell || t.Stacks {
				content = breakable(cell)
			}
			if link != "" && !t.isRight(i) {
				out.WriteString(`><a href="#` + escaped(link) + `">` + content + "</a>")
				link = ""
			} else {
				out.WriteString(">" + content)
			}
		}
		out.WriteString("\n")
	}
	return template.HTML(out.String())
}
