package source

import (
	"regexp"
	"slices"
	"strings"
)

// Operand is something in a line of Go, C, C++ or Rust that may lie in memory.
type Operand struct {
	// Path is a variable, and then its fields and its indexes, such as "[i]".
	Path []string
	// Method is the one that is called on it, or "".
	Method string
	// Changed says that it is assigned to, and Handed that its address is taken or that it stands at a channel's arrow.
	Changed, Handed bool
}

// String returns it as Go writes it.
func (o Operand) String() string { return strings.ReplaceAll(strings.Join(o.Path, "."), ".[", "[") }

var (
	notCode    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'|\x60[^\x60]*\x60|//.*|/\*.*?\*/`)
	operand    = regexp.MustCompile(`\b[\pL_]\w*(?:(?:\.|->)\w+|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*`)
	stepOfPath = regexp.MustCompile(`\w+|\[(?:[^\[\]]|\[[^\[\]]*\])*\]`)
	assignment = regexp.MustCompile(`^\)?\s*(?:\+\+|--|(?:[-+*/%|&^]|<<|>>|&\^)?=(?:[^=]|$))`)
	handing    = regexp.MustCompile(`(?:[(,]\s*&|<-\s*|range\s+)$`)
	keyword    = regexp.MustCompile(`^(?:if|else|for|while|do|return|range|defer|go|case|switch|select|var|let|mut|unsafe|func|true|false|nil|NULL|` +
		`auto|const|int|long|break|continue|atomic|sync|std|Ordering|Relaxed|SeqCst|memory_order_\w+|__ATOMIC_\w+)$`)
)

// Operands returns those of a line, from left to right, and then those in their indexes.
func Operands(line string) (operands []Operand) {
	line = notCode.ReplaceAllString(line, " ")
	var indexes []string
	for _, span := range operand.FindAllStringIndex(line, -1) {
		before, after := line[:span[0]], line[span[1]:]
		o := Operand{
			Path:    stepOfPath.FindAllString(line[span[0]:span[1]], -1),
			Changed: assignment.MatchString(after) || strings.HasSuffix(before, "++") || strings.HasSuffix(before, "--"),
			Handed:  handing.MatchString(before) || strings.HasPrefix(strings.TrimSpace(after), "<-"),
		}
		for i, step := range o.Path {
			if inside, isIndex := strings.CutPrefix(step, "["); isIndex {
				indexes, o.Path[i] = append(indexes, strings.TrimSuffix(inside, "]")), "[i]"
			}
		}
		if last := len(o.Path) - 1; last >= 0 && strings.HasPrefix(after, "(") {
			o.Path, o.Method = o.Path[:last], o.Path[last]
		}
		// What follows a call's result has no variable to start from, and is known by its field alone.
		if len(o.Path) > 0 && !keyword.MatchString(o.Path[0]) {
			operands = append(operands, o)
		}
	}
	for _, index := range indexes {
		operands = slices.Concat(operands, Operands(index))
	}
	return operands
}
