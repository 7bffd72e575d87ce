package remedy

import (
	"regexp"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Closure stands for the type of a function literal and the variables that it captures.
const Closure = "closure"

// Allocation is what a line allocates of one type by one call, in an iteration.
type Allocation struct {
	// Called is the function of another's that the line calls for it. It and Type are "" if they are not known.
	Called, Type   string
	Objects, Bytes float64
	// Escape is zero unless the compiler has told why it is on the heap.
	Escape record.Decision
}

// Reason says why it is on the heap, in the compiler's words where there are any.
func (a Allocation) Reason() string {
	switch {
	case strings.HasPrefix(a.Called, "runtime.growslice"):
		return "append outgrows the slice"
	case strings.HasPrefix(a.Called, "runtime.mapassign"):
		return "the map needs room for its entries"
	case a.Escape.Reason != "":
		return a.Escape.Subject + " escapes to heap: " + a.Escape.Reason
	case a.Escape.Subject != "":
		return a.Escape.Subject + " escapes to heap"
	case a.Called != "":
		return "made in " + evidence.ShortName(a.Called)
	}
	return ""
}

// maker is a function of the runtime, and the expressions for which it allocates.
type maker struct {
	function    string
	expressions *regexp.Regexp
}

var (
	appends    = regexp.MustCompile(`\bappend\b`)
	makesMap   = regexp.MustCompile(`(?:\bmake\()?\bmap\[`)
	makesSlice = regexp.MustCompile(`\bmake\(\[\]`)
	makesOne   = regexp.MustCompile(`\bnew\(|&[\w.]+(?:\[.*\])?\{`)
	toString   = regexp.MustCompile(`\bstring\(`)
	toBytes    = regexp.MustCompile(`\(?\[\]byte\)?\(`)
	toRunes    = regexp.MustCompile(`\(?\[\]rune\)?\(`)
	joins      = regexp.MustCompile(`" \+ | \+=? "`)
)

func makers() []maker {
	return []maker{
		{"runtime.growslice", appends}, {"runtime.makemap", makesMap}, {"runtime.makeslice", makesSlice}, {"runtime.newobject", makesOne},
		{"runtime.slicebytetostring", toString}, {"runtime.stringtoslicebyte", toBytes}, {"runtime.stringtoslicerune", toRunes},
	}
}

// MakerOf returns the runtime's function that allocates for an expression, or "" if its form does not tell.
func MakerOf(expression string) string {
	for _, m := range makers() {
		if at := m.expressions.FindStringIndex(expression); at != nil && at[0] == 0 {
			return m.function
		}
	}
	return ""
}

// MakerOn is the same for a whole line, which must have only one kind of such expression.
func MakerOn(line string) (function string) {
	for _, m := range append(makers(), maker{"runtime.concatstrings", joins}) {
		if !m.expressions.MatchString(line) {
			continue
		}
		if function != "" {
			return ""
		}
		function = m.function
	}
	return function
}
