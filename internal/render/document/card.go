package document

import "github.com/ridgeline-go/ridgeline/internal/render/chart"

// Card is one subject with blocks of its own. Only a page shows its bar and its link.
type Card struct {
	ID, Title string
	Bar       []Segment
	Blocks    []Block
	Link      Link
	// Folded has a page show only its title and its bar at first.
	Folded bool
}

func (c *Card) isEmpty() bool { return false }

// Segment is a share of a bar.
type Segment struct {
	Label string
	Share float64
	Color chart.Color
}

// Link leads to an ID on the same page. The zero value is none.
type Link struct{ Label, To string }

// flattened puts each card's blocks in its place. The first of them takes its title.
func flattened(blocks []Block) (flat []Block) {
	for _, block := range blocks {
		card, isCard := block.(*Card)
		if !isCard {
			flat = append(flat, block)
			continue
		}
		title := card.Title
		for _, inner := range card.Blocks {
			if inner.isEmpty() {
				continue
			}
			flat, title = append(flat, retitled(inner, title)), ""
		}
	}
	return flat
}

// retitled leaves the title for "".
func retitled(block Block, title string) Block {
	if title == "" {
		return block
	}
	switch block := block.(type) {
	case *Table:
		t := *block
		t.Title = title
		return &t
	case *List:
		return &List{Title: title, Items: block.Items, Tone: block.Tone}
	}
	return block
}
