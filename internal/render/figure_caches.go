package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func sizeAxis(label string) chart.Axis {
	axis := chart.Axis{Label: label, Log: true, Format: func(v float64) string { return bytesize.Format(int64(v)) }}
	for exponent := 12; exponent <= 40; exponent += 4 {
		axis.Ticks = append(axis.Ticks, math.Exp2(float64(exponent)))
	}
	return axis
}

func sizeMark(bytes int64, level roofline.Level, shape chart.Shape) chart.Mark {
	v := float64(bytes)
	return chart.Mark{Value: v, Low: v, High: v, Color: levelColor(level), Shape: shape}
}

func (f figures) cacheSection() document.Section {
	const mostCaches = 8 // of one level
	var notes footnotes
	panel := &chart.Rows{Columns: []chart.Column{{Axis: sizeAxis("bytes")}}}
	add := func(label string, cell chart.Cell) {
		panel.Labels, panel.Columns[0].Cells = append(panel.Labels, label), append(panel.Columns[0].Cells, cell)
	}
	for i, level := range record.Levels() {
		if i > 0 {
			add("", chart.Cell{})
		}
		caches := f.Topology.DataCaches(level)
		for _, c := range caches[:min(len(caches), mostCaches)] {
			caption := bytesize.Format(c.Size)
			if !c.Detected() {
				caption += " (" + document.Printable(c.Confidence) + ")"
			}
			add(fmt.Sprintf("%s cache × %d, %s each", level, c.Instances, phrase.Count(c.Sharing, "thread")),
				chart.Cell{Marks: []chart.Mark{sizeMark(c.Size, level, chart.Tick)}, Caption: caption})
		}
		if usable := f.levelNamed(level).Usable(); usable > 0 {
			add(string(level)+" that one core can use", chart.Cell{Marks: []chart.Mark{sizeMark(usable, level, chart.Tick)}, Caption: bytesize.Rough(usable)})
		}
		for _, policy := range f.shownPolicies() {
			add(fmt.Sprintf("%s working set, %s", level, policy), f.workingSetCell(level, policy, &notes))
		}
	}
	return document.Section{
		ID: "caches", Heading: "Caches and working sets",
		Reading: "A bar is the size of one cache: as declared, with the number of such caches and the threads that share each, or as measured. " +
			"A dot is the data that one worker used to measure that level, and a ring is that worker's share of its cache. " +
			"A dot should lie right of the cache before it, and left of its ring except at L3, where L2 holds a part.",
		Views: []document.View{{Finding: f.cacheFinding(), Figure: &chart.Figure{
			Title: "Cache capacity and the working set used", Panels: []chart.Panel{panel}, Notes: notes.lines(),
			Legend: []chart.Key{
				{Label: "capacity", Color: chart.Muted, Shape: chart.Tick},
				{Label: "a worker's declared share", Color: chart.Muted, Shape: chart.Ring},
				{Label: "a worker's working set", Color: chart.Muted, Shape: chart.Dot},
			},
		}}},
	}
}

func (f figures) workingSetCell(level roofline.Level, policy roofline.Policy, notes *footnotes) chart.Cell {
	s := f.setupAt(level, policy)
	switch {
	case s == nil && f.Topology == nil:
		return notes.missing(`the input has lost its "# ridgeline" lines`)
	case s == nil:
		return notes.missing(f.whyMissing(record.ReadAt(level, policy)))
	}
	cell := chart.Cell{Caption: bytesize.Short(s.WorkingSet)}
	if s.CacheShare > 0 {
		cell.Marks = []chart.Mark{sizeMark(s.CacheShare, level, chart.Ring)}
		cell.Caption = cell.Caption + ", share " + bytesize.Short(s.CacheShare)
	}
	cell.Marks = append(cell.Marks, sizeMark(s.WorkingSet, level, chart.Dot))
	return cell
}

// cacheFinding starts with what was measured, since a shared host gives less than it declares.
func (f figures) cacheFinding() string {
	if slices.ContainsFunc(f.Levels, func(l profile.Level) bool { return l.Measured > 0 }) {
		return levelFinding(f.Levels)
	}
	return "No cache's size was measured. " + f.declaredShares()
}

func (f figures) declaredShares() string {
	var shrinking []string
	compared := false
	for _, level := range record.CacheLevels() {
		if one, all := f.setupAt(level, roofline.Single), f.setupAt(level, roofline.Physical); one != nil &&
			all != nil {
			compared = true
			if all.CacheShare < one.CacheShare {
				shrinking = append(shrinking, fmt.Sprintf("of %s falls from %s to %s",
					level, bytesize.Short(one.CacheShare), bytesize.Short(all.CacheShare)))
			}
		}
	}
	switch {
	case !compared:
		return "The input lacks the working sets of both policies, which would show what sharing costs."
	case len(shrinking) == 0:
		return "By the declared sizes, the first worker keeps its whole caches when all usable cores work."
	}
	return "When all cores work, a core's declared share " + strings.Join(shrinking, ", and its share ") + "."
}
