package compare

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Ranking orders a fleet by one benchmark, the best first.
type Ranking struct {
	Name    string
	Unit    string
	Entries []*Ranked
	// Centre is the fleet's median.
	Centre  float64
	Missing []string // sides without that benchmark
}

// Ranked is one side's place.
type Ranked struct {
	Label string
	stats.Summary
	// Rank is one more than the number of hosts that are shown to be better.
	Rank  int
	Cores int
	// PerCore is given for rates only: a time does not divide among cores.
	PerCore     float64
	RankPerCore int
	// Deviation is from the fleet's median, with better positive.
	Deviation float64
	Outlier   bool

	figure stats.Figure
}

// Rank sets c.Ranking by the benchmark that pattern names or matches, in its first unit.
func (c *Comparison) Rank(pattern string) error {
	row, err := c.findRow(pattern)
	if err != nil {
		return err
	}
	r := &Ranking{Name: row.Title(), Unit: row.Unit, Missing: []string{}}
	var medians []float64
	for i, cell := range row.Cells {
		side := c.Sides[i]
		if cell == nil {
			r.Missing = append(r.Missing, side.Label)
			continue
		}
		entry := &Ranked{Label: side.Label, Summary: cell.Summary}
		if cell.setup != nil {
			entry.Cores = cell.setup.Workers()
		} else if len(side.Host.Procs) == 1 {
			entry.Cores = side.Host.Procs[0]
		}
		if row.Better == record.Higher && entry.Cores > 0 {
			entry.PerCore = cell.Median / float64(entry.Cores)
		}
		r.Entries, medians = append(r.Entries, entry), append(medians, cell.Median)
	}
	r.Centre = stats.Median(medians)
	markOutliers(row, r.Entries, r.Centre)
	perCore := slices.DeleteFunc(slices.Clone(r.Entries), func(e *Ranked) bool { return e.PerCore <= 0 })
	for i, rank := range ranksOf(perCore, row.Better, func(e *Ranked) float64 { return 1 / float64(e.Cores) }) {
		perCore[i].RankPerCore = rank
	}
	slices.SortStableFunc(r.Entries, func(a, b *Ranked) int { return cmp.Compare(b.Deviation, a.Deviation) })
	for i, rank := range ranksOf(r.Entries, row.Better, func(*Ranked) float64 { return 1 }) {
		r.Entries[i].Rank = rank
	}
	c.Ranking = r
	return nil
}

// ranksOf takes a factor for each entry's figure. A rank is one more than the number of entries that are shown to be better.
func ranksOf(entries []*Ranked, better record.Direction, factor func(*Ranked) float64) []int {
	ranks := slices.Repeat([]int{1}, len(entries))
	for i, entry := range entries {
		own := entry.figure.Times(factor(entry))
		for _, other := range entries {
			if theirs := other.figure.Times(factor(other)); !theirs.Overlaps(own) && (theirs.Value > own.Value) == (better == record.Higher) {
				ranks[i]++
			}
		}
	}
	return ranks
}

// markOutliers uses the median absolute deviation, which outliers do not inflate.
func markOutliers(row *Row, entries []*Ranked, centre float64) {
	const sigmas, madToSigma = 3.5, 1.4826
	distances := make([]float64, len(entries))
	for i, entry := range entries {
		entry.Deviation = 0 - row.worsening(centre, entry.Median) // a plain minus would give -0
		distances[i] = math.Abs(entry.Deviation)
	}
	bound := max(row.Threshold, sigmas*madToSigma*stats.Median(distances))
	for i, entry := range entries {
		entry.figure = entry.PickedFrom(len(entries))
		if len(entry.Samples) == 1 { // it has no interval, so the fleet's own spread is the only measure of its noise
			margin := bound / 2 * math.Abs(centre)
			entry.figure.Low, entry.figure.High = entry.Median-margin, entry.Median+margin
		}
		entry.Outlier = len(entries) >= 3 && distances[i] > bound && !entry.figure.Holds(centre)
	}
}

func (c *Comparison) findRow(pattern string) (*Row, error) {
	matcher, err := regexp.Compile(pattern)
	var found []*Row
	var titles []string
	for _, row := range c.Rows {
		if row.Better == "" {
			continue
		}
		if row.Name == pattern || row.Title() == pattern {
			return row, nil
		}
		if err == nil && record.Matches(matcher, row.Name) && !slices.Contains(titles, row.Title()) {
			found, titles = append(found, row), append(titles, row.Title())
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot rank by %q: %w", pattern, err)
	case len(found) == 0:
		return nil, fmt.Errorf("cannot rank by %q: it matches no benchmark whose unit has a known direction", pattern)
	case len(found) > 1:
		return nil, fmt.Errorf("cannot rank by %q: it must match one benchmark, and matches %d, such as %s",
			pattern, len(titles), strings.Join(titles[:2], " and "))
	}
	return found[0], nil
}
