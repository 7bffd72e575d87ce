package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Scope narrows a subject to some of its benchmarks. Functions are named as in "BenchmarkFoo".
type Scope struct {
	// Needs returns the earlier functions that must run in one's process. No other can leave it anything.
	Needs func(function string) []string
	// Owns, unless nil, tells the results that are wanted. The others run only for the state that they leave.
	Owns func(name string) bool

	admitted []string
	// untried holds those of them whose benchmarks are not all known yet.
	untried []string
	// disowned holds the results that they have given and that are not wanted.
	disowned []string
}

// Narrow has the subject sample nothing until it is admitted.
func (s *Subject) Narrow(scope Scope) { s.scope = &scope }

// Admit adds functions to what a narrowed subject samples.
func (s *Subject) Admit(functions ...string) {
	s.scope.admitted, s.scope.untried = append(s.scope.admitted, functions...), append(s.scope.untried, functions...)
	for _, build := range s.runnable() {
		build.begins = nil
	}
}

// HasTried reports whether a function of a narrowed subject has run to its end, or cannot run.
func (s *Subject) HasTried(function string) bool {
	return len(s.runnable()) == 0 ||
		slices.Contains(s.scope.admitted, function) && (!s.isUnlisted() || !slices.Contains(s.scope.untried, function))
}

// Disowned returns the results of a narrowed subject's functions that [Scope.Owns] has turned down.
func (s *Subject) Disowned() []string { return s.scope.disowned }

// isUntried takes a name as a [Benchmark] has it.
func (s *Subject) isUntried(name string) bool {
	return s.scope == nil || slices.Contains(s.scope.untried, record.FunctionOf(name))
}

func (s *Subject) owns(name string) bool {
	return s.scope == nil || slices.Contains(s.scope.admitted, record.FunctionOf(name)) && (s.scope.Owns == nil || s.scope.Owns(name))
}

// functionSet holds names as in "BenchmarkFoo".
type functionSet map[string]bool

// addWithNeeds adds a function and those that may leave it something. Where that is not known, they are all the earlier ones.
func (s *Subject) addWithNeeds(set functionSet, function string, trustsScope bool) {
	set[function] = true
	if s.scope != nil && trustsScope {
		for _, needed := range s.scope.Needs(function) {
			set[needed] = true
		}
		return
	}
	for _, build := range s.runnable() {
		last := len(build.Benchmarks)
		// Another function of the same name may be the one that is meant.
		for !s.runner.Flags.IsShuffled() && last > 0 && build.Benchmarks[last-1] != function {
			last--
		}
		for _, earlier := range build.Benchmarks[:last] {
			set[earlier] = true
		}
	}
}

// spared returns the functions that the coming round can do without.
func (s *Subject) spared(build *Build) (functions []string) {
	if s.isSuite() || s.scope == nil && s.isUnlisted() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(build.Benchmarks), func(function string) bool {
		return s.inRound[function] || !s.runner.pattern.MayMatch(function)
	})
}

// patternFor leaves out any that would make it too long for some system's limit on arguments. Those then run in vain.
func patternFor(functions []string) string {
	const longest = 24 << 10
	var pattern strings.Builder
	for _, function := range functions {
		if pattern.Len() < longest {
			pattern.WriteString("|" + regexp.QuoteMeta(strings.TrimPrefix(function, "Benchmark")))
		}
	}
	return "^Benchmark(" + pattern.String()[1:] + ")$"
}
