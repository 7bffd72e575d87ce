package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// listView is the entitlement of a list of operations, with the methods that show its parts.
type listView struct{ *entitle.ListResult }

// ListEntitlement is the view of `ridgeline entitle` for a list. The warnings are those of its profile.
func ListEntitlement(r *entitle.ListResult, warnings []profile.Warning) *document.Document {
	v := listView{r}
	d := &document.Document{
		Title:    v.name(),
		Summary:  wording.ListSummary(r),
		Findings: v.answer,
		Body:     v.body,
		Figures:  v.sections,
		Records:  v.records,
		Data:     func() (any, error) { return v.published(phrase.Sentences(warnings)), nil },
	}
	warn(d, warnings)
	return d
}

func (v listView) name() string { return cmp.Or(v.Spec.Name, "the operations") }

func (v listView) isSweep() bool { return len(v.Passes) > 1 }

// titleOf names a pass by the sizes that tell it from the others.
func (v listView) titleOf(p *entitle.Pass) string {
	if v.isSweep() {
		return v.name() + " at " + wording.Sizes(p.Swept)
	}
	return v.name()
}

// answer has the tables that a page opens with.
func (v listView) answer() []document.Block {
	if v.isSweep() {
		return []document.Block{v.sweepTable(), v.changeTable()}
	}
	return []document.Block{v.stepTable(v.Passes[0])}
}

func (v listView) body(medium document.Medium) []document.Block {
	blocks := []document.Block{v.deviceTable()}
	if v.isSweep() {
		for _, p := range v.Passes {
			blocks = append(blocks, v.stepTable(p))
		}
	}
	if medium == document.Terminal {
		blocks = append(blocks, v.answer()...)
	}
	if v.isSweep() {
		return blocks
	}
	tiles := tileTable()
	for _, step := range v.Passes[0].Steps {
		addTiles(tiles, step.Name, step.Tiles)
	}
	return append(blocks, tiles)
}

// usedPeaks returns those that hold any step, the highest first.
func usedPeaks(passes ...*entitle.Pass) (peaks []tensor.Peak) {
	for _, p := range passes {
		for _, step := range p.Steps {
			if step.Ops > 0 && !slices.Contains(peaks, step.Peak) {
				peaks = append(peaks, step.Peak)
			}
		}
	}
	slices.SortStableFunc(peaks, func(a, b tensor.Peak) int { return cmp.Or(cmp.Compare(b.Rate, a.Rate), cmp.Compare(a.Unit, b.Unit)) })
	return slices.CompactFunc(peaks, func(a, b tensor.Peak) bool { return a.Rate == b.Rate })
}

func (v listView) deviceTable() *document.Table {
	title := "Device"
	if cores := v.Spec.Link.Measured; cores != "" {
		title += ", " + cores + ", as delivered"
	}
	t := document.FactTable(title, nil)
	for _, peak := range usedPeaks(v.Passes...) {
		t.Add(wording.Peak(peak), phrase.Rate(peak.Rate))
	}
	for _, link := range v.Device.Links {
		t.Add(link.Name, phrase.Amount(link.Bandwidth(0), "B/s"))
	}
	if launch := v.Spec.LaunchSeconds; launch != nil {
		t.Add("a launch", phrase.Seconds(*launch))
	}
	if v.Spec.Link.Measured != "" {
		t.Note = "A level's rate is the fastest at which any case read from it. An operation that also writes can move more bytes in all."
	}
	return t
}

func (v listView) stepTable(p *entitle.Pass) *document.Table {
	t := document.NewTable("Least time of "+v.titleOf(p), document.Words("operation"),
		document.Numbers("repeat", "operations", "bytes", "OP/B"), document.Words("bound"), document.Numbers("least time", "share"))
	t.Stacks = true
	for _, step := range p.Steps {
		name, bound := step.Name, string(step.Bound())
		if step.Fused {
			name = "+ " + name
		}
		if step.IsMemoryBound() && len(v.Device.Links) > 1 {
			bound += ", " + step.Tightest().Link
		}
		t.Add(name, phrase.Counted(step.Repeat), phrase.Amount(step.Ops, "OP"), phrase.Amount(step.Bytes, "B"), intensityCell(step.Ops, step.Bytes),
			bound, phrase.Seconds(step.MinSeconds), shareCell(step.MinSeconds, p.MinSeconds))
	}
	t.Add("total", "", phrase.Amount(p.Ops, "OP"), phrase.Amount(p.Bytes, "B"), intensityCell(p.Ops, p.Bytes), "", phrase.Seconds(p.MinSeconds), "")
	if p == v.Passes[len(v.Passes)-1] {
		t.Note = "Each row has all its repeats."
		if slices.ContainsFunc(p.Steps, func(s *entitle.Step) bool { return s.Fused }) {
			t.Note += " One with + is fused with the row above."
		}
		if len(v.Device.Links) > 1 && slices.ContainsFunc(p.Steps, (*entitle.Step).IsMemoryBound) {
			t.Note += " Data passes through each cache on its way to the core, and the level after “memory” is the slowest on that way."
		}
		if fixed := slices.DeleteFunc(slices.Clone(p.Sizes), v.varies); len(fixed) > 0 {
			t.Note += " The sizes are " + wording.Sizes(fixed) + "."
		}
	}
	return t
}

// varies also tells a size that is defined by a swept one.
func (v listView) varies(size entitle.Size) bool {
	return slices.ContainsFunc(v.Passes, func(p *entitle.Pass) bool { return !slices.Contains(p.Sizes, size) })
}

func intensityCell(ops, bytes float64) string {
	if bytes == 0 {
		return phrase.None
	}
	return phrase.Short(ops / bytes)
}

func shareCell(part, whole float64) string {
	if whole == 0 {
		return phrase.None
	}
	return phrase.Percent(part / whole)
}

func (v listView) sweepTable() *document.Table {
	t := document.NewTable("The sweep", document.Words("sizes"), document.Numbers("least time", "rate", "memory bound", "launches"))
	t.Note = "The last columns are shares of the time."
	for _, p := range v.Passes {
		t.Add(wording.Sizes(p.Swept), phrase.Seconds(p.MinSeconds), phrase.Rate(p.Ops/cmp.Or(p.MinSeconds, 1)),
			shareCell(p.MemoryBoundSeconds(), p.MinSeconds), shareCell(p.LaunchSeconds, p.MinSeconds))
	}
	if v.Spec.LaunchSeconds == nil {
		t.Note = "The last column is a share of the time."
		return t.WithoutColumns("launches")
	}
	return t
}

func (v listView) changeTable() *document.Table {
	t := document.NewTable("Where the bound changes", document.Words("operation", "from size", "it is", "with"))
	for _, c := range v.Changes {
		t.Add(c.Operation, wording.Sizes([]entitle.Size{c.Size}), fmt.Sprintf("%s bound", c.To), wording.Sizes(c.Others))
	}
	return t.WithoutEmptyColumns()
}
