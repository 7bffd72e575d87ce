package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/remedy"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/input/pprofile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Imported is what one measure of a pprof profile supports. The whole profile stands for an iteration.
type Imported struct {
	// Survey has neither a name nor notes yet.
	record.Survey
	Caveats []Caveat
	// Total is in nanoseconds or in bytes. Only a heap has Objects.
	Total, Objects float64
	// Busy holds the user's functions that have much of that, the greatest first.
	Busy []BusyFunction
}

// BusyFunction is one with its share, which includes others' code that it calls.
type BusyFunction struct {
	// Name has its whole import path.
	Name  string
	Share float64
}

// Import takes a profile whose frames of the user's are marked, and why some of their files are not quoted.
// It returns nil for a measure of which there is nothing.
func Import(p *pprofile.Imported, m pprofile.Measure, doubts map[string]evidence.Doubt, tuned *tuning.Parameters) (*Imported, error) {
	t, err := tallyProfile(p, m)
	if err != nil || t.total == 0 {
		return nil, err
	}
	im := &Imported{Total: t.total, Survey: record.Survey{Measure: m.Measure, Uncounted: true, Parts: t.parts()}}
	var cause record.Cause
	if m.IsOfHeap() {
		cause = record.Allocation
	}
	samples := t.samples(cause)
	e := causes.Explain(causes.Input{
		NativeRun: causes.NativeRun{Samples: samples, Threads: 1, Wall: t.total, CPU: t.total, AsSampled: true}, Nanos: t.total, Cycles: t.total,
	}, tuned)
	lines := t.lines(e.Sampled())
	im.Lines, im.Listing = e.HotLines(), lines.listing()
	rules := remedy.Input{OfBytes: m.IsOfHeap(), Samples: t.total / float64(max(1, p.Period))}
	if rules.Samples < enoughSamples/2 {
		im.Caveats = append(im.Caveats, ThinProfile{Samples: max(1, int(rules.Samples))})
	}
	im.noteDoubts(lines, doubts)
	im.findBusy(lines)
	if !m.IsOfHeap() {
		for _, f := range e.Findings() {
			im.Causes = append(im.Causes, f.Finding)
		}
		rules.Costs = newRuleLines(lines, nil).costsOf(e.Sampled(), nil)
		im.Remedies = remedy.Find(rules, tuned)
		return im, nil
	}
	im.Objects = t.objects
	sites := t.sites(samples)
	im.Sites = publishSites(sites)
	// What stays in use may have been allocated once, so that no rule is for it.
	if m.Measure == record.BytesAllocated {
		rules.Costs = newRuleLines(lines, sites).costsOf(e.Sampled(), nil)
		im.Remedies = remedy.Find(rules, tuned)
	}
	return im, nil
}

func (t *tallied) lines(charges []causes.Charge) sourceLines {
	lines := sourceLines{}
	for id, frame := range t.frames {
		if frame.Own {
			lines[frame.Frame] = cmp.Or(lines[frame.Frame], &sourceLine{Frame: frame.Frame})
			lines[frame.Frame].cumulative += t.ofLine[id] / t.total
		}
	}
	for _, c := range charges {
		if blame := c.Stack.Blame(); blame.Own {
			lines[blame.Frame].share += c.Share
		}
	}
	return lines
}

// sites takes the samples of its stacks. A heap profile hides the runtime's functions, so a line's text must tell which it called.
func (t *tallied) sites(samples []causes.Sample) []*allocationSite {
	var sites siteTally
	for i, s := range samples {
		blame := s.Stack.Blame()
		kind := remedy.Allocation{Called: cmp.Or(blame.Within, remedy.MakerOn(blame.Text)), Objects: t.stacks[i].objects, Bytes: t.stacks[i].amount}
		sites.add(blame.Frame, kind)
	}
	return sites.sorted()
}

// noteDoubts names the files with a hot line that is not quoted.
func (im *Imported) noteDoubts(lines sourceLines, doubts map[string]evidence.Doubt) {
	files := map[evidence.Doubt][]string{}
	for _, l := range lines {
		if why := doubts[l.Path]; why != "" && l.share >= leastShare {
			files[why] = append(files[why], l.File)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(files)) {
		im.Caveats = append(im.Caveats, NotQuoted{Why: why, Files: slices.Compact(slices.Sorted(slices.Values(files[why])))})
	}
}

func (im *Imported) findBusy(lines sourceLines) {
	const least = 0.02
	for name, own := range lines.byFunction() {
		f := BusyFunction{Name: name}
		for _, l := range own {
			f.Share += l.share
		}
		if f.Share >= least {
			im.Busy = append(im.Busy, f)
		}
	}
	slices.SortFunc(im.Busy, func(a, b BusyFunction) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Name, b.Name)) })
}
