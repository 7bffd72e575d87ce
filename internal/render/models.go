package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

func modelID(index int) string { return "model" + strconv.Itoa(index+1) }

// The nodes and operators of a model that its answer shows, and the nodes in its full table.
const leadingNodes, leadingOperators, mostNodes = 8, 8, 1000

func modelAnswer(m *inference.Model) []document.Block {
	return []document.Block{
		&document.List{Title: "The model in " + m.Name, Items: wording.ModelSummary(m)},
		operatorTable("Time by operator", m, leadingOperators),
		leadingNodeTable(m),
		&document.List{Title: "What these figures rest on", Items: wording.ModelNotes(m)},
	}
}

func (f figures) modelAnswers() (blocks []document.Block) {
	for _, m := range f.Models {
		blocks = append(blocks, modelAnswer(m)...)
	}
	return blocks
}

func (f figures) modelCards() (cards []document.Block) {
	for i, m := range f.Models {
		card := &document.Card{ID: modelID(i), Title: "The model in " + m.Name, Blocks: modelAnswer(m)}
		card.Blocks[0] = &document.List{Items: wording.ModelSummary(m)}
		if at := slices.IndexFunc(m.Nodes, hasDot); at >= 0 {
			card.Link = document.Link{Label: "Its nodes on the roofline", To: viewID(m.Nodes[at].Limits.Peak.DType, m.Policy())}
		}
		cards = append(cards, card)
	}
	return cards
}

// modelTables has what the answer cut short.
func (f figures) modelTables() (tables []document.Block) {
	for _, m := range f.Models {
		if len(m.Operators) > leadingOperators {
			tables = append(tables, operatorTable("All operators of "+m.Name, m, mostNodes))
		}
		tables = append(tables, nodeTable(m))
	}
	return tables
}

func operatorTable(title string, m *inference.Model, most int) *document.Table {
	t := document.NewTable(title, document.Words("operator"), document.Numbers("nodes", "time", "share", "GOP/s", "of roof", "could save"))
	t.Stacks = true
	for _, s := range m.Operators[:min(len(m.Operators), most)] {
		rate, share, saving := phrase.None, phrase.None, phrase.None
		if s.Ops > 0 && s.Ruled > 0 {
			rate = phrase.Short(s.Ops / s.Ruled)
		}
		if s.Roofed > 0 {
			share, saving = orNone(s.Fraction(), phrase.Percent), phrase.RoughDuration(s.Saveable)
		}
		t.Add(s.First.Operator, strconv.Itoa(s.Nodes), phrase.Duration(s.Nanos), shareCell(s.Nanos, m.Total.Nanos), rate, share, saving)
	}
	if len(m.Operators) > most {
		rest := 0.0
		for _, s := range m.Operators[most:] {
			rest += s.Nanos
		}
		t.Note = fmt.Sprintf("And %s, with %s.", phrase.Count(len(m.Operators)-most, "more operator"), phrase.Duration(rest))
	}
	return t
}

func boundCell(n *inference.Node) string {
	switch {
	case n.Least() == 0:
		return phrase.None
	case n.Limits.IsMemoryBound():
		return string(n.Level())
	}
	return "compute"
}

// leadingNodeTable has each node with all its calls and shapes in a run.
func leadingNodeTable(m *inference.Model) *document.Table {
	t := document.NewTable("Nodes with the most to save", document.Numbers("#"), document.Words("node", "operator"),
		document.Numbers("shapes", "time"), document.Words("bound"), document.Numbers("of roof", "could save"))
	t.Stacks = true
	for i, s := range m.Named[:min(len(m.Named), leadingNodes)] {
		shapes, saving := "", phrase.None
		if s.Shapes > 1 {
			shapes = strconv.Itoa(s.Shapes)
		}
		if s.Roofed > 0 {
			saving = phrase.RoughDuration(s.Saveable)
		}
		t.Add(strconv.Itoa(i+1), s.First.Name, s.First.Operator, shapes, phrase.Duration(s.Nanos), boundCell(s.First),
			orNone(s.Fraction(), phrase.Percent), saving)
	}
	return t.WithoutEmptyColumns()
}

// nodeTable has a row for each shape of each node.
func nodeTable(m *inference.Model) *document.Table {
	t := document.NewTable("Nodes of "+m.Name, document.Numbers("#"), document.Words("node", "operator", "shapes"),
		document.Numbers("calls", "time", "GOP/s", "OP/B"), document.Words("bound"), document.Numbers("of roof", "could save"))
	t.Stacks = true
	shown := m.Nodes[:min(len(m.Nodes), mostNodes)]
	for _, n := range shown {
		intensity, saving := phrase.None, phrase.None
		if n.Limits != nil {
			intensity, saving = intensityCell(n.Ops, n.Limits.Tightest().Bytes), phrase.RoughDuration(n.Calls*n.Saveable())
		}
		t.Add(strconv.Itoa(n.Rank()), n.Name, n.Operator, wording.NodeShapes(n), phrase.Short(n.Calls), phrase.Duration(n.Nanos),
			orNone(n.GOPs(), phrase.Short), intensity, boundCell(n), orNone(n.Fraction(), phrase.Percent), saving)
	}
	if more := len(m.Nodes) - len(shown); more > 0 {
		t.Note = fmt.Sprintf("And %d more, in the CSV and the JSON.", more)
	}
	if !slices.ContainsFunc(shown, func(n *inference.Node) bool { return n.Calls != 1 }) {
		return t.WithoutColumns("calls")
	}
	t.Note = strings.TrimSpace("The time is that of one call, and the saving is for all the calls of a mean run. " + t.Note)
	return t
}
