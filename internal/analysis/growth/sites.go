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
	earlier := slices.Clone(before.Sites)
	for _, site := range after.Sites {
		s := Site{AllocationSite: site}
		isIt := func(other record.AllocationSite) bool {
			return key(other.Code, other.Position) == key(site.Code, site.Position)
		}
		if i := slices.IndexFunc(earlier, isIt); i >= 0 {
			s.ObjectsBefore, s.BytesBefore = earlier[i].Objects, earlier[i].Bytes
			earlier = slices.Delete(earlier, i, i+1)
		}
		if weight(s) >= leastOfAll {
			grown = append(grown, s)
		}
	}
	slices.SortStableFunc(grown, func(a, b Site) int { return cmp.Compare(weight(b), weight(a)) })
	return grown[:min(len(grown), most)]
}
