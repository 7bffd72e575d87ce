package growth

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Site is a line that allocates more than before. Its AllocationSite is the later one.
type Site struct {
	record.AllocationSite
	ObjectsBefore, BytesBefore float64
}

// grownSites returns the few that have most of the new bytes or objects, if there are more of those in all.
func grownSites(before, after *record.Survey) (grown []Site) {
	const most, notably, leastOfAll = 3, 1.05, 0.1
	var objects, bytes [2]float64
	for side, survey := range []*record.Survey{before, after} {
		for _, site := range survey.Sites {
			objects[side] += site.Objects
			bytes[side] += site.Bytes
		}
	}
	shareOf := func(more float64, totals [2]float64) float64 {
		if totals[After] <= notably*totals[Before] {
			return 0
		}
		return more / (totals[After] - totals[Before])
	}
	weight := func(s Site) float64 {
		return max(shareOf(s.Objects-s.ObjectsBefore, objects), shareOf(s.Bytes-s.BytesBefore, bytes))
	}
	for _, s := range pairSites(before.Sites, after.Sites) {
		if weight(s) >= leastOfAll {
			grown = append(grown, s)
		}
	}
	slices.SortStableFunc(grown, func(a, b Site) int { return cmp.Compare(weight(b), weight(a)) })
	return grown[:min(len(grown), most)]
}

// pairSites gives each later site what it allocated before. The surest likeness goes first, so that a line that
// is the same keeps its own past, and one that was edited can only take that of a line that is gone.
func pairSites(before, after []record.AllocationSite) []Site {
	earlier, sites, paired := slices.Clone(before), make([]Site, len(after)), make([]bool, len(after))
	for i, site := range after {
		sites[i].AllocationSite = site
	}
	for _, isAlike := range []func(a, b record.AllocationSite) bool{isSameLine, isEditedInPlace, isEditedAndMoved} {
		for i, site := range after {
			if paired[i] {
				continue
			}
			if at := slices.IndexFunc(earlier, func(other record.AllocationSite) bool { return isAlike(other, site) }); at >= 0 {
				sites[i].ObjectsBefore, sites[i].BytesBefore, paired[i] = earlier[at].Objects, earlier[at].Bytes, true
				earlier = slices.Delete(earlier, at, at+1)
			}
		}
	}
	return sites
}

func isSameLine(a, b record.AllocationSite) bool {
	return key(a.Code, a.Position) == key(b.Code, b.Position)
}

func isEditedInPlace(a, b record.AllocationSite) bool {
	return a.Function == b.Function && a.Position == b.Position
}

func isEditedAndMoved(a, b record.AllocationSite) bool {
	return a.Function == b.Function && a.Type == b.Type && a.Reason == b.Reason && a.Type+a.Reason != ""
}
