// Package benchmatch matches benchmark names as `go test -bench` does.
package benchmatch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Pattern is a list of alternatives, each with one expression per part of a name.
type Pattern [][]*regexp.Regexp

// Compile splits pattern at each "|" and "/" outside brackets and parentheses.
func Compile(pattern string) (Pattern, error) {
	p := Pattern{nil}
	start, brackets, parentheses := 0, 0, 0
	for i := 0; i <= len(pattern); i++ {
		c := byte('/')
		if i < len(pattern) {
			c = pattern[i]
		}
		switch {
		case i == len(pattern) || (c == '/' || c == '|') && brackets == 0 && parentheses == 0:
			// The testing package writes spaces in names and patterns as underscores.
			re, err := regexp.Compile(strings.ReplaceAll(pattern[start:i], " ", "_"))
			if err != nil {
				return nil, fmt.Errorf("pattern %q: %w", pattern, err)
			}
			p[len(p)-1], start = append(p[len(p)-1], re), i+1
			if c == '|' {
				p = append(p, nil)
			}
		case c == '\\' && i+1 < len(pattern):
			i++
		case c == '[':
			brackets++
		case c == ']':
			brackets = max(0, brackets-1)
		case c == '(' && brackets == 0:
			parentheses++
		case c == ')' && brackets == 0:
			parentheses--
		}
	}
	return p, nil
}

// Match reports whether `go test -bench` would measure the benchmark, whose
// name is given without the "Benchmark" prefix. As there, the first alternative
// that fits the name decides, and it fails if it has parts left over.
func (p Pattern) Match(name string) bool {
	parts := strings.Split("Benchmark"+name, "/")
	first := slices.IndexFunc(p, func(alternative []*regexp.Regexp) bool {
		for i := range min(len(parts), len(alternative)) {
			if !alternative[i].MatchString(parts[i]) {
				return false
			}
		}
		return true
	})
	return first >= 0 && len(p[first]) <= len(parts)
}

// MayMatch reports whether any benchmark of a function, as in "BenchmarkFoo", can match.
func (p Pattern) MayMatch(function string) bool {
	return slices.ContainsFunc(p, func(alternative []*regexp.Regexp) bool { return alternative[0].MatchString(function) })
}
