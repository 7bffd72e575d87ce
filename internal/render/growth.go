package render

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/growth"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// growthBlocks says where each surveyed benchmark's time went.
func growthBlocks(c *compare.Comparison, explained []compare.Explained) (blocks []document.Block) {
	for _, e := range explained {
		name := e.Title
		if len(c.Sides) > 2 {
			name += " on " + c.Sides[e.Side].Label
		}
		t := document.NewTable("Where "+name+" grew", document.Words("function", "line"),
			document.Numbers("time before", "time after", "own instructions before", "own instructions after"))
		t.Note = "The figures are the whole function's, and the line is the one in it that grew most. " +
			"A function's time includes its calls of other modules and the collector's work for it on other cores, and its instructions do not. " +
			"A closure, like any other function of yours that it calls, counts by itself. If a function grew only because it is called more often, its caller is listed in its place."
		t.Stacks = true
		for _, f := range e.Functions {
			name := f.Name
			if f.InlinedIn != "" {
				name += ", inlined in " + f.InlinedIn
			}
			t.Add(name, f.Line.Position, orNone(f.Nanos[growth.Before], phrase.Duration),
				orNone(f.Nanos[growth.After], phrase.Duration), orNone(f.Instructions[growth.Before], phrase.Grouped),
				orNone(f.Instructions[growth.After], phrase.Grouped))
		}
		blocks = append(blocks, t, &document.List{Title: "What changed in " + name, Items: wording.Growth(e)})
	}
	return blocks
}

type growthJSON struct {
	Name      string              `json:"name"`
	Side      string              `json:"side"`
	Cause     record.Cause        `json:"cause,omitempty"`
	Functions []grownFunctionJSON `json:"functions"`
	Accounted float64             `json:"accounted_share,omitempty"`
	Sites     []grownSiteJSON     `json:"allocation_sites,omitempty"`
}

type grownSiteJSON struct {
	record.Quoted
	Allocs [2]float64 `json:"allocs_per_op"`
	Bytes  [2]float64 `json:"bytes_per_op"`
	Type   string     `json:"type"`
	Reason string     `json:"reason"`
}

type grownFunctionJSON struct {
	Name         string            `json:"name"`
	Position     string            `json:"position"`
	Code         string            `json:"code,omitempty"`
	InlinedIn    string            `json:"inlined_in,omitempty"`
	Nanos        [2]float64        `json:"ns_per_op"`
	Instructions [2]float64        `json:"instructions_per_op"`
	Decisions    []record.Decision `json:"new_decisions"`
}

func publishGrowth(c *compare.Comparison) []growthJSON {
	all := []growthJSON{}
	for _, e := range c.Explained {
		g := growthJSON{e.Title, c.Sides[e.Side].Label, e.Cause, []grownFunctionJSON{}, e.Accounted, nil}
		for _, s := range e.Sites {
			g.Sites = append(g.Sites, grownSiteJSON{s.Quoted, [2]float64{s.ObjectsBefore, s.Objects}, [2]float64{s.BytesBefore, s.Bytes}, s.Type, s.Reason})
		}
		for _, f := range e.Functions {
			g.Functions = append(g.Functions,
				grownFunctionJSON{f.Name, f.Line.Position, f.Line.Text, f.InlinedIn, f.Nanos, f.Instructions, notNull(f.Decisions)})
		}
		all = append(all, g)
	}
	return all
}
