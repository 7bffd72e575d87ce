package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

const (
	// leastShare is the share of the time or of the instructions that a part needs to be kept.
	leastShare = 0.01
	mostParts  = 60
)

// findParts lists the functions by their time, each followed by its loops. A command's go by the time that could be saved.
func (r *Report) findParts() {
	times, code := map[causes.Region]*causes.Breakdown{}, map[causes.Region][]*instruction{}
	if r.explanation != nil {
		times = r.explanation.Breakdowns()
	}
	for _, in := range r.code {
		for _, region := range slices.Compact([]causes.Region{{Function: in.Function()}, in.Region()}) {
			code[region], times[region] = append(code[region], in), cmp.Or(times[region], &causes.Breakdown{})
		}
	}
	parts := map[causes.Region]record.Part{}
	for region, time := range times {
		part := tally(code[region], r.limits)
		share := max(time.Self+time.Asked, part.Executed/max(1, r.Total.Executed))
		// One of the user's that only calls others is where they would start to read.
		const leastCumulative = 0.1
		if share >= leastShare || time.Own && part.Executed > 0 && region.Loop == 0 && time.Cumulative >= leastCumulative {
			parts[region] = r.describePart(part, region, time)
		}
	}
	byRank := func(a, b causes.Region) int {
		byTime := cmp.Compare(parts[b].Spent(), parts[a].Spent())
		if r.Command == "" {
			return byTime
		}
		return cmp.Or(cmp.Compare(parts[b].SavableShare, parts[a].SavableShare), byTime)
	}
	regions := slices.SortedFunc(maps.Keys(parts), func(a, b causes.Region) int {
		functionA, functionB := causes.Region{Function: a.Function}, causes.Region{Function: b.Function}
		return cmp.Or(byRank(functionA, functionB),
			cmp.Compare(parts[functionB].Executed, parts[functionA].Executed), strings.Compare(a.Function, b.Function),
			min(1, a.Loop)-min(1, b.Loop), byRank(a, b), a.Loop-b.Loop)
	})
	for _, region := range regions[:min(len(regions), mostParts)] {
		part := parts[region]
		if region.Loop == 0 {
			part.Position = cmp.Or(r.declaration(code[region]), part.Position)
		}
		r.Parts = append(r.Parts, part)
	}
}

func (r *Report) describePart(part record.Part, region causes.Region, time *causes.Breakdown) record.Part {
	part.Name = shortName(region.Function)
	part.TimeShare, part.CumulativeShare = record.Tidy(time.Self), record.Tidy(min(1, max(time.Cumulative, time.Self)))
	part.AskedShare, part.LentShare = record.Tidy(time.Asked), record.Tidy(time.Lent)
	part.Causes, part.SavableShare = time.Causes(), record.Tidy(time.Savable())
	if len(part.Causes) > 0 && part.Causes[0].Cause.IsMeasured() || time.Own && len(part.Causes) > 0 {
		part.Position = part.Causes[0].Position
	}
	if region.Loop > 0 {
		frames := r.code[region.Loop-1].At.Frames
		innermostOwn := max(0, slices.IndexFunc(frames, func(f evidence.Frame) bool { return f.Own }))
		part.Name, part.Position = record.LoopPrefix+part.Name, frames[innermostOwn].Position()
	}
	return part
}
