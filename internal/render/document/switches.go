package document

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
)

// switchRow is one choice among a section's views. CSS alone works it, so the page needs no script.
type switchRow struct {
	Label   string
	Options []switchOption
}

// switchOption is one radio button.
type switchOption struct {
	ID, Group, Label string
	Checked          bool
}

func optionID(section Section, group int, choice string) string {
	return fmt.Sprintf("%s-%d-%s", section.ID, group, choice)
}

func isPinned(view View) bool { return view.Pinned }

// switches returns a row for each choice that tells a section's views apart. They start at a view that is not pinned.
func switches(section Section) []switchRow {
	first := slices.IndexFunc(section.Views, func(view View) bool { return !view.Pinned })
	if len(section.Views) < 2 || first < 0 {
		return nil
	}
	rows := make([]switchRow, len(section.Switches))
	for _, view := range section.Views {
		for g, choice := range view.Choices {
			if !slices.ContainsFunc(rows[g].Options, func(o switchOption) bool { return o.Label == choice }) {
				option := switchOption{
					optionID(section, g, choice),
					optionID(section, g, ""),
					choice,
					choice == section.Views[first].Choices[g],
				}
				rows[g] = switchRow{section.Switches[g], append(rows[g].Options, option)}
			}
		}
	}
	return rows
}

// switchRules shows the view whose options are all checked. Choices are
// dtypes and policies that ParseName has accepted, never free text.
func switchRules(sections []Section) template.CSS {
	var css strings.Builder
	for _, section := range sections {
		rows := switches(section)
		for _, row := range rows {
			for _, o := range row.Options {
				fmt.Fprintf(&css, "#%s:checked~.switch [for=%[1]s]{background:var(--ink);color:#fff}", o.ID)
				fmt.Fprintf(&css, "#%s:focus-visible~.switch [for=%[1]s]{outline:2px solid var(--accent)}\n", o.ID)
			}
		}
		for i := 0; rows != nil && i < len(section.Views); i++ {
			for g, choice := range section.Views[i].Choices {
				fmt.Fprintf(&css, "#%s:checked~", optionID(section, g, choice))
			}
			fmt.Fprintf(&css, "#%s-view%d{display:block}\n", section.ID, i)
		}
	}
	return template.CSS(css.String())
}
