package remedy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// Line is one of the user's. Its amounts are an iteration's, and 0 if they are not known.
type Line struct {
	evidence.Frame
	Runs float64
	// OwnShare is that of the time in its own instructions, and Cumulative that with all that it calls.
	OwnShare, Cumulative float64
	Instructions         []instr.Op
	Allocations          []Allocation
	// Beside holds its function's lines that ran, in order. It is one of them.
	Beside []*Line
}

var (
	madeByCompiler = regexp.MustCompile(`(?:\.(?:func|deferwrap|gowrap)\d+|-range\d+|-fm|\.\d+)+$`)
	benchmarks     = regexp.MustCompile(`\.[Bb]enchmark[^.]*$`)
	comment        = regexp.MustCompile(`\s+//[^"\x60]*$`)
)

// root returns the function in whose source it stands.
func (l *Line) root() string { return madeByCompiler.ReplaceAllString(l.Function, "") }

// runsOnce tells one that was counted, and has no second run in an iteration to share any work with.
func (l *Line) runsOnce() bool { return l.Runs > 0 && l.Runs < 2 }

func (l *Line) isGo() bool { return strings.HasSuffix(l.File, ".go") }

func (l *Line) isBenchmarks() bool {
	return strings.HasSuffix(l.File, "_test.go") && benchmarks.MatchString(l.root())
}

// code returns its text alone, or "" if that is not Go or not known.
func (l *Line) code() string {
	if !l.isGo() {
		return ""
	}
	return strings.TrimSpace(comment.ReplaceAllString(l.Text, ""))
}

// find returns what a pattern's last group that matches has of its code, or "".
func (l *Line) find(pattern *regexp.Regexp) string {
	for _, text := range slices.Backward(pattern.FindStringSubmatch(l.code())) {
		if text != "" {
			return text
		}
	}
	return ""
}

func (l *Line) indent() int { return len(l.Text) - len(strings.TrimLeft(l.Text, " \t")) }

func (l *Line) before() []*Line { return l.Beside[:slices.Index(l.Beside, l)] }

func (l *Line) isLoop() bool { return strings.HasPrefix(l.code(), "for ") }

// loop returns the head of the innermost one that it is in, or nil. It goes by the indentation that gofmt gives.
func (l *Line) loop() *Line {
	inside := l.indent()
	for _, outer := range slices.Backward(l.before()) {
		if outer.Text == "" || outer.indent() >= inside {
			continue
		}
		if outer.isLoop() {
			return outer
		}
		inside = outer.indent()
	}
	return nil
}

// loopAround is like loop, but a loop's head is in it too.
func (l *Line) loopAround() *Line {
	if l.isLoop() {
		return l
	}
	return l.loop()
}

// isInEachTrip tells a line that is in no other block of its loop.
func (l *Line) isInEachTrip() bool { return l.indent() == l.loop().body()[0].indent() }

// isIndexedLater reports whether its function indexes the variable that it sets.
func (l *Line) isIndexedLater() bool {
	name := l.find(assigned)
	return name != "" && slices.ContainsFunc(l.Beside[len(l.before())+1:], func(later *Line) bool { return strings.Contains(later.code(), name+"[") })
}

var declaresNew = regexp.MustCompile(`^(\w+) := (?:&|new\(|make\()`)

// isSeldomUsed reports whether it was counted, and declares a variable whose uses together run under half as often.
func (l *Line) isSeldomUsed() bool {
	name := l.find(declaresNew)
	if name == "" || l.Runs == 0 {
		return false
	}
	var uses float64
	for _, later := range l.Beside[len(l.before())+1:] {
		if slices.Contains(word.FindAllString(later.code(), -1), name) {
			// A line that is known to have run may have no instructions to count, as one that was inlined.
			uses += cmp.Or(later.Runs, l.Runs)
		}
	}
	return 2*uses < l.Runs && len(l.Beside) > len(l.before())+1
}

// spelt returns a type's name as it is written in the line's package.
func (l *Line) spelt(typeName string) string {
	pkg, _, _ := strings.Cut(evidence.ShortName(l.Function), ".")
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(pkg, ""))+`\.`).ReplaceAllString(typeName, "")
}

// body returns the lines that ran in the block that it opens.
func (l *Line) body() []*Line {
	after := l.Beside[len(l.before())+1:]
	if end := slices.IndexFunc(after, func(other *Line) bool { return other.indent() <= l.indent() }); end >= 0 {
		return after[:end]
	}
	return after
}

// withBody returns the share of the time in the own instructions of a loop.
func (l *Line) withBody() float64 {
	share := l.OwnShare
	for _, inner := range l.body() {
		share += inner.OwnShare
	}
	return share
}

// calls returns how often its function is entered, by its first line that was counted outside a loop, or else by its returns.
func (l *Line) calls() (returns float64) {
	for _, first := range l.Beside {
		if first.Runs > 0 && !first.isLoop() && first.loop() == nil {
			return first.Runs
		}
		if strings.HasPrefix(first.code(), "return") {
			returns += first.Runs
		}
	}
	return returns
}

// declarationOf returns the line before it that declares a variable, or nil.
func (l *Line) declarationOf(name string) *Line {
	declares := regexp.MustCompile(`^(?:var (?:\w+, )*` + regexp.QuoteMeta(name) + `\b|(?:\w+, )*` + regexp.QuoteMeta(name) + `(?:, \w+)* :=)`)
	for _, earlier := range slices.Backward(l.before()) {
		if name != "" && declares.MatchString(earlier.code()) {
			return earlier
		}
	}
	return nil
}

// has reports whether it became an instruction that passes a test.
func (l *Line) has(test func(instr.Op) bool) bool { return slices.ContainsFunc(l.Instructions, test) }

// says returns a test of a cost's code.
func says(pattern *regexp.Regexp) func(*Cost) bool {
	return func(c *Cost) bool { return pattern.MatchString(c.code()) }
}

// quoted marks some code in a sentence, or returns what stands for it where it is not known.
func quoted(code, otherwise string) string {
	if code == "" {
		return otherwise
	}
	return "`" + code + "`"
}
