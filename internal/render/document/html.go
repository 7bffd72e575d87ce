package document

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
)

//go:embed page.html
var pageTemplate string

// switchOption is one radio button. CSS alone works the switches, so the page needs no script.
type switchOption struct {
	ID, Group, Label string
	First            bool
}

func optionID(section Section, group int, choice string) string {
	return fmt.Sprintf("%s-%d-%s", section.ID, group, choice)
}

// switches returns a row of options for each choice that tells a section's views apart.
func switches(section Section) [][]switchOption {
	if len(section.Views) < 2 {
		return nil
	}
	groups := make([][]switchOption, len(section.Views[0].Choices))
	for _, view := range section.Views {
		for g, choice := range view.Choices {
			if !slices.ContainsFunc(groups[g], func(o switchOption) bool { return o.Label == choice }) {
				groups[g] = append(groups[g],
					switchOption{optionID(section, g, choice), optionID(section, g, ""), choice, len(groups[g]) == 0})
			}
		}
	}
	return groups
}

// switchRules shows the view whose options are all checked. Choices are
// dtypes and policies that ParseName has accepted, never free text.
func switchRules(sections []Section) template.CSS {
	var css strings.Builder
	for _, section := range sections {
		for _, group := range switches(section) {
			for _, o := range group {
				fmt.Fprintf(&css, "#%s:checked~.switch [for=%[1]s]{background:var(--ink);color:#fff}", o.ID)
				fmt.Fprintf(&css, "#%s:focus-visible~.switch [for=%[1]s]{outline:2px solid var(--accent)}\n", o.ID)
			}
		}
		for i := 0; len(section.Views) > 1 && i < len(section.Views); i++ {
			for g, choice := range section.Views[i].Choices {
				fmt.Fprintf(&css, "#%s:checked~", optionID(section, g, choice))
			}
			fmt.Fprintf(&css, "#%s-view%d{display:block}\n", section.ID, i)
		}
	}
	return template.CSS(css.String())
}

// inlineSVG is safe to embed because the SVG writer escapes all text.
func inlineSVG(view View) (template.HTML, error) {
	var svg strings.Builder
	err := view.Figure.SVG(&svg)
	return template.HTML(svg.String()), err
}

// tableRows writes a table's body. A template takes many seconds over a long one.
func tableRows(t *Table) template.HTML {
	var out strings.Builder
	for _, row := range t.Rows {
		out.WriteString("<tr>")
		for i, cell := range row {
			tag := "<td>"
			if t.isRight(i) {
				tag = `<td class="n">`
			} else if len(cell) > 48 {
				tag = `<td class="long">`
			}
			out.WriteString(tag + template.HTMLEscapeString(Printable(cell)))
		}
		out.WriteString("\n")
	}
	return template.HTML(out.String())
}

// htmlPage is a document with its parts made, for the template.
type htmlPage struct {
	*Document
	Sections []Section
	Blocks   []htmlBlock
}

// htmlBlock has one of its fields set.
type htmlBlock struct {
	Table *Table
	List  *List
}

// WriteHTML writes the page as one file that needs nothing else.
func (d *Document) WriteHTML(w io.Writer) error {
	layout, err := template.New("").Funcs(template.FuncMap{
		"switches": switches, "switchRules": switchRules, "svg": inlineSVG, "rows": tableRows, "text": Printable,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	page := htmlPage{Document: d, Sections: d.Sections()}
	for _, block := range slices.DeleteFunc(d.Body(Page), Block.isEmpty) {
		switch block := block.(type) {
		case *Table:
			page.Blocks = append(page.Blocks, htmlBlock{Table: block})
		case *List:
			page.Blocks = append(page.Blocks, htmlBlock{List: block})
		}
	}
	return layout.Execute(w, page)
}
