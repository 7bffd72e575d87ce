package document

import "slices"

// switchRow is one choice among a section's views. Its options are links to the views, and
// CSS shows the one that was linked to. So the page needs no script, and any link can lead to a view.
type switchRow struct {
	Label   string
	Options []switchOption
}

type switchOption struct {
	Link
	IsCurrent bool
}

func isPinned(view View) bool { return view.Pinned }

// switches returns the rows that stand above one view. Each option leads to the view that differs from it in that choice alone.
func switches(section Section, current View) (rows []switchRow) {
	if len(section.Views) < 2 {
		return nil
	}
	for choice, label := range section.Switches {
		row := switchRow{Label: label}
		for _, view := range section.Views {
			wanted := slices.Clone(current.Choices)
			wanted[choice] = view.Choices[choice]
			if slices.Equal(view.Choices, wanted) {
				row.Options = append(row.Options, switchOption{Link{view.Choices[choice], view.ID}, view.ID == current.ID})
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// viewClass tells the page's style which view is shown at first, and which are printed.
func viewClass(section Section, index int) string {
	switch {
	case section.Switches == nil:
		return "view"
	case index == max(0, slices.IndexFunc(section.Views, isPinned)):
		return "switched first"
	case section.Views[index].Pinned:
		return "switched pinned"
	}
	return "switched"
}
