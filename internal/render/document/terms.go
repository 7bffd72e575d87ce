package document

import (
	"slices"
	"strings"
)

// Term is a word that a reader cannot be expected to know, and the sentence that explains it.
type Term struct{ Word, Meaning string }

// withTerms puts each term's meaning after the first of some flat blocks that uses the word.
func withTerms(blocks []Block, terms []Term) []Block {
	for _, term := range terms {
		if at := slices.IndexFunc(blocks, func(block Block) bool { return mentions(block, term.Word) }); at >= 0 {
			blocks = slices.Insert(blocks, at+1, Block(&List{Items: []string{term.Meaning}}))
		}
	}
	return blocks
}

func mentions(block Block, word string) bool {
	isIn := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, word) })
	}
	switch block := block.(type) {
	case *List:
		return isIn(block.Title) || isIn(block.Items...)
	case *Table:
		return isIn(block.Title, block.Note) || isIn(block.headings()...) || slices.ContainsFunc(block.Rows, func(row []string) bool { return isIn(row...) })
	}
	return false
}
