package measure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const (
	budgetWhenUnknown = 1 * bytesize.GiB
	headroom          = 128 * bytesize.MiB // left free however large a budget is asked for
	// A chase uses one word of each line, so eight can lie over each other.
	chasesPerLine = 8
	wordBytes     = 8
)

// blockID names the one block of memory that a worker has on the node of the CPU that touches it first.
type blockID struct {
	cpu, firstTouch int
	smallPages      bool
}

func (w Worker) block() blockID { return blockID{w.CPU, w.FirstTouch, w.smallPages} }

// chase is what makes two cases' chases the same one.
type chase struct {
	blockID
	bytes        int64
	line, window int
}

func (w Worker) chase() chase { return chase{w.block(), w.Bytes, w.line, w.window} }

// block is an arena that all bandwidth cases share, followed by the chases,
// whose links must outlast a sample.
type block struct {
	arena  int64
	chases []chase // largest first
}

func (b block) with(w Worker) block {
	if !w.chased {
		b.arena = max(b.arena, w.leastArena())
	} else if !slices.Contains(b.chases, w.chase()) {
		b.chases = append(slices.Clone(b.chases), w.chase())
		slices.SortFunc(b.chases, func(x, y chase) int {
			return cmp.Or(cmp.Compare(y.bytes, x.bytes), x.line-y.line, x.window-y.window)
		})
	}
	return b
}

// chaseOffset returns where chase i starts.
func (b block) chaseOffset(i int) int64 {
	offset := b.arena
	for group := range i / chasesPerLine {
		offset += b.chases[group*chasesPerLine].bytes
	}
	return offset + int64(i%chasesPerLine*wordBytes)
}

func (b block) size() int64 {
	groups := (len(b.chases) + chasesPerLine - 1) / chasesPerLine
	return roundUp(b.chaseOffset(groups*chasesPerLine), team.Granule)
}

func roundUp(bytes, unit int64) int64 { return (bytes + unit - 1) / unit * unit }

// layout is all the memory of a run.
type layout map[blockID]block

func (l layout) with(cases ...*Case) layout {
	grown := layout{}
	maps.Copy(grown, l)
	for _, c := range cases {
		for _, w := range c.Workers {
			if id := w.block(); w.Bytes > 0 {
				grown[id] = grown[id].with(w)
			}
		}
	}
	return grown
}

func (l layout) size() (total int64) {
	for _, b := range l {
		total += b.size()
	}
	return total
}

// fitBudget skips the cases whose memory does not fit. Shrinking them would
// measure a cache under another level's name.
func (p *planner) fitBudget() {
	available, needed := p.host.AvailableMemory, layout{}.with(p.Cases...).size()
	budget := cmp.Or(p.Options.Budget, (available+1)/2, budgetWhenUnknown)
	remedy := fmt.Sprintf("--budget %s would fit every case", bytesize.Flag(needed))
	if safe := max(available/2, available-headroom); available > 0 {
		budget = min(budget, safe)
		if needed > safe {
			remedy += fmt.Sprintf(", but only %s of memory is available", bytesize.Format(available))
		}
	}
	p.Options.Budget = budget
	p.keepFitting(func(l layout) error {
		if l.size() > budget {
			return fmt.Errorf("its memory does not fit the budget of %s; %s", bytesize.Format(budget), remedy)
		}
		return nil
	})
}

// keepFitting takes on cases in the order of their worth, and skips each one with which the layout would not fit.
func (p *Plan) keepFitting(whyNot func(layout) error) {
	// Caches come first, as they cost least, and bandwidth before latency, as it makes
	// the roof. Remote memory and the sweeps come last.
	rank := func(c *Case) (rank int) {
		if c.Name.Level == "" && c.Workers[0].Bytes > 0 {
			rank += 4
		}
		if c.Name.Level == roofline.RAM {
			rank += 2
		}
		if c.Workers[0].chased {
			rank++
		}
		if w := c.Workers[0]; w.FirstTouch != w.CPU {
			rank += 2
		}
		return rank
	}
	fitted := layout{}
	for _, c := range slices.SortedStableFunc(slices.Values(p.Cases),
		func(a, b *Case) int { return rank(a) - rank(b) }) {
		grown := fitted.with(c)
		if err := whyNot(grown); err != nil {
			p.skip(c.Name, err.Error())
			p.Cases = slices.DeleteFunc(p.Cases, func(other *Case) bool { return other == c })
		} else {
			fitted = grown
		}
	}
}

// whyEmpty is nil if the plan has a case.
func (p *Plan) whyEmpty() error {
	if len(p.Cases) > 0 {
		return nil
	}
	return fmt.Errorf("nothing can be measured: %s is skipped because %s", p.Skipped[0].Benchmark, p.Skipped[0].Reason)
}
