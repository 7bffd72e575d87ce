package topdown

import (
	"cmp"
	"slices"
)

// Shares is one scope's top-down analysis, in percent.
type Shares struct {
	Scope      string     `json:"scope,omitempty"`
	Categories []Category `json:"categories"` // retiring, frontend, backend, bad speculation
	// SMT is the share of all slots that went to the core's other thread. Only AMD counts it.
	SMT float64 `json:"smt_contention_percent"`
}

// Use is what slots went to, as the JSON spells it.
type Use string

// Each first-level use, and its two parts.
const (
	Retiring Use = "retiring"
	Heavy    Use = "heavy"
	Light    Use = "light"

	Frontend       Use = "frontend"
	FetchLatency   Use = "latency"
	FetchBandwidth Use = "bandwidth"

	Backend      Use = "backend"
	MemoryStalls Use = "memory"
	CoreStalls   Use = "core"

	BadSpeculation Use = "bad speculation"
	Mispredicts    Use = "mispredicts"
	Restarts       Use = "restarts"
)

// Category is one use's share of the slots.
type Category struct {
	Name Use `json:"name"`
	// Percent leaves SMT contention out, which makes it comparable between vendors. OfAll does not.
	Percent float64    `json:"percent"`
	OfAll   float64    `json:"percent_of_all_slots"`
	Parts   []Category `json:"parts,omitempty"`
}

// Shares turns slots into percentages.
func (s Slots) Shares(scope string) Shares {
	category := func(name Use, slots float64) Category {
		return Category{Name: name, Percent: 100 * slots / (s.Total - s.SMT), OfAll: 100 * slots / s.Total}
	}
	split := func(name Use, slots float64, first Use, part float64, rest Use) Category {
		c := category(name, slots)
		// Multiplexing can make a part look larger than its whole.
		if known(part) {
			c.Parts = []Category{category(first, min(part, slots)), category(rest, max(0, slots-part))}
		}
		return c
	}
	return Shares{Scope: scope, SMT: 100 * s.SMT / s.Total, Categories: []Category{
		split(Retiring, s.Retiring, Heavy, s.Heavy, Light),
		split(Frontend, s.Frontend, FetchLatency, s.Latency, FetchBandwidth),
		split(Backend, s.Backend, MemoryStalls, s.Memory, CoreStalls),
		split(BadSpeculation, s.Speculation, Mispredicts, s.Mispredict, Restarts),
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

// Bottleneck is what costs the most slots.
type Bottleneck struct {
	Scope string
	// Category is retiring if nothing else matters.
	Category Category
	// Cause is the larger of its parts, or the category itself if those are unknown.
	Cause Use
}

// Bottleneck speaks of the kind of core that ran the most cycles. It is nil without top-down shares.
func (r *Reading) Bottleneck() *Bottleneck {
	if len(r.TopDown) == 0 {
		return nil
	}
	const negligible = 15 // percent
	largest := func(categories []Category) Category {
		return slices.MaxFunc(categories, func(a, b Category) int { return cmp.Compare(a.Percent, b.Percent) })
	}
	s := r.TopDown[max(0, slices.IndexFunc(r.TopDown, func(s Shares) bool { return s.Scope == r.BusiestScope() }))]
	switch retiring, worst := s.Categories[0], largest(s.Categories[1:]); {
	case worst.Percent < negligible:
		return &Bottleneck{s.Scope, retiring, Retiring}
	case worst.Parts == nil:
		return &Bottleneck{s.Scope, worst, worst.Name}
	default:
		return &Bottleneck{s.Scope, worst, largest(worst.Parts).Name}
	}
}
