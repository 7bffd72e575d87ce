package entitle

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
)

// indexSet has a bit for each of an einsum's indices.
type indexSet uint64

// einsum is a parsed one, with the length of each index.
type einsum struct {
	inputs  []indexSet
	output  indexSet
	lengths []float64
}

func parseEinsum(text string, known *sizes) (*einsum, error) {
	const mostInputs = 8 // the search for the best order is exponential
	left, right, isExplicit := strings.Cut(text, "->")
	terms := strings.Split(left, ",")
	switch {
	case strings.Contains(text, "..."):
		return nil, errors.New(`its einsum has "...", and every dimension needs a size: name each`)
	case strings.Contains(right, ",") || strings.Contains(right, "->"):
		return nil, errors.New("its einsum has more than one output")
	case len(terms) > mostInputs:
		return nil, fmt.Errorf("its einsum has %d inputs, and the limit is %d", len(terms), mostInputs)
	}
	var e einsum
	var names Extents
	var seen, repeated indexSet
	for _, term := range terms {
		var input indexSet
		for _, name := range known.spelled(wordsOf(term)) {
			if !slices.Contains(names, name) {
				length, err := known.named(string(name))
				if err != nil {
					return nil, err
				}
				names, e.lengths = append(names, name), append(e.lengths, length)
			}
			if len(names) > 64 {
				return nil, errors.New("its einsum has more than the limit of 64 indices")
			}
			index := indexSet(1) << slices.Index(names, name)
			if input&index != 0 && len(terms) > 1 { // it would take a diagonal, where a square matrix is meant
				return nil, fmt.Errorf(`size %.40q is twice in one input of its einsum: give the second a name of its own, as "sizes": {"e": %[1]q} does`, name)
			}
			repeated |= seen & index
			seen |= index
			input |= index
		}
		e.inputs = append(e.inputs, input)
	}
	if !isExplicit { // as in NumPy
		e.output = seen &^ repeated
	}
	for _, name := range known.spelled(wordsOf(right)) {
		at := slices.Index(names, name)
		switch {
		case at < 0:
			return nil, fmt.Errorf("size %.40q is in the output of its einsum, and in no input", name)
		case e.output&(1<<at) != 0:
			return nil, fmt.Errorf("size %.40q is in the output of its einsum twice: give the second a name of its own", name)
		}
		e.output |= 1 << at
	}
	return &e, nil
}

func (e *einsum) elements(indices indexSet) float64 {
	elements := 1.0
	for i, length := range e.lengths {
		if indices&(1<<i) != 0 {
			elements *= length
		}
	}
	return elements
}

// ops returns those of the cheapest order in which to take the inputs two at a time.
func (e *einsum) ops() float64 {
	all := 1<<len(e.inputs) - 1
	indicesOf := func(group int) (indices indexSet) {
		for i, input := range e.inputs {
			if group&(1<<i) != 0 {
				indices |= input
			}
		}
		return indices
	}
	// What a group of inputs comes to has only the indices that are needed outside it.
	left, least := make([]indexSet, all+1), make([]float64, all+1)
	for group := 1; group <= all; group++ {
		left[group] = indicesOf(group) & (e.output | indicesOf(all&^group))
		if bits.OnesCount(uint(group)) == 1 {
			if left[group] != indicesOf(group) {
				least[group] = e.elements(indicesOf(group))
			}
			continue
		}
		least[group] = math.Inf(1)
		for one := (group - 1) & group; one > 0; one = (one - 1) & group {
			other := group &^ one
			both := left[one] | left[other]
			ops := e.elements(both)
			if both != left[group] { // each product is also added
				ops *= 2
			}
			least[group] = min(least[group], least[one]+least[other]+ops)
		}
	}
	return least[all]
}

// contracts reports whether it sums over an index that two inputs share.
func (e *einsum) contracts() bool {
	var seen, shared indexSet
	for _, input := range e.inputs {
		shared |= seen & input
		seen |= input
	}
	return shared&^e.output != 0
}

// matmul returns one of its batch, or nil if it is no matmul.
func (e *einsum) matmul(formats []tensor.Format) *tensor.Matmul {
	if len(e.inputs) != 2 || !e.contracts() {
		return nil
	}
	a, b := e.inputs[0], e.inputs[1]
	return &tensor.Matmul{
		M: e.elements(a &^ b & e.output), N: e.elements(b &^ a & e.output), K: e.elements(a & b &^ e.output),
		A: formats[0], B: formats[1], C: formats[2],
	}
}
