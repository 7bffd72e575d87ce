package entitle

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
)

// largestSize keeps every size exact in a float64, and the product of a few finite.
const largestSize = 1e12

// Extent is a whole number, the name of a size, or arithmetic on those, such as "h*k".
type Extent string

// UnmarshalJSON takes a number or a string.
func (e *Extent) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*e = Extent(number)
		return nil
	}
	if json.Unmarshal(data, (*string)(e)) != nil {
		return fmt.Errorf("%.40s is neither a number nor a string", data)
	}
	return nil
}

// Extents is one for each dimension. JSON may give a list, or one string of words.
type Extents []Extent

// UnmarshalJSON also takes a lone number.
func (e *Extents) UnmarshalJSON(data []byte) error {
	if strings.HasPrefix(string(data), "[") {
		return json.Unmarshal(data, (*[]Extent)(e))
	}
	var text Extent
	err := json.Unmarshal(data, &text)
	*e = wordsOf(string(text))
	return err
}

func wordsOf(text string) (words Extents) {
	for word := range strings.FieldsSeq(text) {
		words = append(words, Extent(word))
	}
	return words
}

// sizes works out a spec's named sizes as they are asked for.
type sizes struct {
	given map[string]Extent
	// known is NaN for one that is being worked out.
	known map[string]float64
}

func newSizes(given map[string]Extent, overrides []Size) *sizes {
	s := &sizes{given: map[string]Extent{}, known: map[string]float64{}}
	maps.Copy(s.given, given)
	for _, size := range overrides {
		s.given[size.Name] = Extent(strconv.FormatFloat(size.Value, 'f', -1, 64))
	}
	return s
}

func (s *sizes) named(name string) (float64, error) {
	extent, isGiven := s.given[name]
	value, isKnown := s.known[name]
	switch {
	case !isGiven:
		return 0, fmt.Errorf("size %.40q is not in sizes, which has %.200s", name, s.names())
	case math.IsNaN(value):
		return 0, fmt.Errorf("size %.40q is defined by itself", name)
	case isKnown:
		return value, nil
	}
	s.known[name] = math.NaN()
	value, err := s.valueOf(extent, 1)
	if err != nil {
		return 0, fmt.Errorf("size %.40q: %w", name, err)
	}
	s.known[name] = value
	return value, nil
}

func (s *sizes) names() string {
	if len(s.given) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(s.given)), ", ")
}

// valueOf refuses what is not a whole number from least on.
func (s *sizes) valueOf(extent Extent, least float64) (value float64, err error) {
	const longest = 200
	if _, isName := s.given[string(extent)]; isName { // it may be one that Go would not take
		return s.named(string(extent))
	}
	if len(extent) > longest {
		return 0, fmt.Errorf("%.20q… is longer than the limit of %d characters", extent, longest)
	}
	err = errNotArithmetic
	// Python's // divides too, and Go's parser would take both that and /* for a comment.
	text := strings.NewReplacer("//", "/", "/*", "/ *").Replace(string(extent))
	if expression, syntaxErr := parser.ParseExpr(text); syntaxErr == nil && !strings.Contains(text, "//") {
		value, err = s.evaluate(expression)
	}
	switch {
	case errors.Is(err, errNotArithmetic):
		return 0, fmt.Errorf("%q is not a number, a size, or arithmetic on those with + - * and /", extent)
	case err != nil:
		return 0, err
	case value >= least && value <= largestSize && value == math.Trunc(value):
		return value, nil
	case strings.ContainsFunc(string(extent), unicode.IsLetter):
		return 0, fmt.Errorf("%s is %g, and must be a whole number from %g to 1e12", extent, value, least)
	}
	return 0, fmt.Errorf("%s is not a whole number from %g to 1e12", extent, least)
}

var errNotArithmetic = errors.New("not arithmetic")

func (s *sizes) evaluate(expression ast.Expr) (float64, error) {
	switch e := expression.(type) {
	case *ast.Ident:
		return s.named(e.Name)
	case *ast.ParenExpr:
		return s.evaluate(e.X)
	case *ast.BasicLit:
		if value, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return value, nil
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			value, err := s.evaluate(e.X)
			return -value, err
		}
	case *ast.BinaryExpr:
		return s.combine(e)
	}
	return 0, errNotArithmetic
}

func (s *sizes) combine(e *ast.BinaryExpr) (float64, error) {
	x, err := s.evaluate(e.X)
	if err != nil {
		return 0, err
	}
	y, err := s.evaluate(e.Y)
	if err != nil {
		return 0, err
	}
	switch e.Op {
	case token.ADD:
		return x + y, nil
	case token.SUB:
		return x - y, nil
	case token.MUL:
		return x * y, nil
	case token.QUO:
		return x / y, nil
	}
	return 0, errNotArithmetic
}

// spelled returns one extent for each dimension: a word of letters that is no size's name is a size for each letter, as in "bsd".
func (s *sizes) spelled(words Extents) (dimensions Extents) {
	isSize := func(name string) bool {
		_, isGiven := s.given[name]
		return isGiven
	}
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	for _, word := range words {
		letters := strings.Split(string(word), "")
		// An error should name what the user meant: a letter of a lone word that has sizes in it, and else the word.
		isLetters := len(words) == 1 && slices.ContainsFunc(letters, isSize) || !slices.ContainsFunc(letters, func(l string) bool { return !isSize(l) })
		if isSize(string(word)) || strings.ContainsFunc(string(word), isNoLetter) || !isLetters {
			letters = []string{string(word)}
		}
		for _, letter := range letters {
			dimensions = append(dimensions, Extent(letter))
		}
	}
	return dimensions
}

// shapeOf takes extents that have been spelled.
func (s *sizes) shapeOf(dimensions Extents, least float64) (tensor.Shape, error) {
	const mostDimensions = 16
	if len(dimensions) > mostDimensions {
		return nil, fmt.Errorf("a tensor has %d dimensions, and the limit is %d", len(dimensions), mostDimensions)
	}
	shape := make(tensor.Shape, len(dimensions))
	for i, extent := range dimensions {
		var err error
		if shape[i], err = s.valueOf(extent, least); err != nil {
			return nil, err
		}
	}
	return shape, nil
}
