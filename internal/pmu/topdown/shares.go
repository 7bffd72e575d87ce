package topdown

import (
	"cmp"
	"fmt"
	"slices"
)

// Shares is one scope's top-down analysis, in percent.
type Shares struct {
	Scope      string     `json:"scope,omitempty"`
	Categories []Category `json:"categories"` // retiring, frontend, backend, bad speculation
	// SMT is the share of all slots that went to the core's other thread. Only AMD counts it.
	SMT float64 `json:"smt_contention_percent"`
}

// Category is a use of slots.
type Category struct {
	Name string `json:"name"`
	// Percent leaves SMT contention out, which makes it comparable between vendors. OfAll does not.
	Percent float64    `json:"percent"`
	OfAll   float64    `json:"percent_of_all_slots"`
	Parts   []Category `json:"parts,omitempty"`
}

// Shares turns slots into percentages.
func (s Slots) Shares(scope string) Shares {
	category := func(name string, slots float64) Category {
		return Category{Name: name, Percent: 100 * slots / (s.Total - s.SMT), OfAll: 100 * slots / s.Total}
	}
	split := func(name string, slots float64, first string, part float64, rest string) Category {
		c := category(name, slots)
		// Multiplexing can make a part look larger than its whole.
		if known(part) {
			c.Parts = []Category{category(first, min(part, slots)), category(rest, max(0, slots-part))}
		}
		return c
	}
	return Shares{Scope: scope, SMT: 100 * s.SMT / s.Total, Categories: []Category{
		split("retiring", s.Retiring, "heavy", s.Heavy, "light"),
		split("frontend", s.Frontend, "latency", s.Latency, "bandwidth"),
		split("backend", s.Backend, "memory", s.Memory, "core"),
		split("bad speculation", s.Speculation, "mispredicts", s.Mispredict, "restarts"),
	}}
}

// BusiestScope returns the kind of core that ran the most cycles.
func (r *Reading) BusiestScope() (scope string) {
	most := 0.0
	for _, c := range r.Counts {
		// perf scales a hybrid's counts to the whole run, which Counted undoes.
		if c.Event == Cycles && c.Value != nil && *c.Value*c.Counted > most {
			scope, most = c.Scope, *c.Value*c.Counted
		}
	}
	return scope
}

func (r *Run) bottleneck() string {
	if len(r.TopDown) == 0 {
		return ""
	}
	return r.TopDown[max(0, slices.IndexFunc(r.TopDown, func(s Shares) bool { return s.Scope == r.BusiestScope() }))].Bottleneck()
}

// Bottleneck names what costs the most slots, in one sentence.
func (s Shares) Bottleneck() string {
	const negligible = 15 // percent
	largest := func(categories []Category) Category {
		return slices.MaxFunc(categories, func(a, b Category) int { return cmp.Compare(a.Percent, b.Percent) })
	}
	where, retiring, worst := "", s.Categories[0], largest(s.Categories[1:])
	if s.Scope != "" && s.Scope[0] != ':' {
		where = " on " + s.Scope
	}
	if worst.Percent < negligible {
		return fmt.Sprintf("The bottleneck%s is the work itself: %.0f%% of slots retire, so only fewer or wider instructions will help.", where, retiring.Percent)
	}
	cause := worst.Name
	if worst.Parts != nil {
		cause = largest(worst.Parts).Name
	}
	return fmt.Sprintf("The bottleneck%s is %s, with %.0f%% of slots: %s.", where,
		map[string]string{"frontend": "the frontend", "backend": "the backend", "bad speculation": "bad speculation"}[worst.Name], worst.Percent,
		map[string]string{
			"frontend": "instructions are not supplied fast enough", "latency": "fetching instructions stalls on misses and taken branches",
			"bandwidth": "instructions are decoded too slowly",
			"backend":   "instructions wait for memory or for execution units", "memory": "instructions mostly wait for memory",
			"core":            "instructions mostly wait for each other or for execution units",
			"bad speculation": "work is thrown away after wrong guesses", "mispredicts": "branches are mispredicted", "restarts": "the pipeline keeps restarting",
		}[cause])
}
