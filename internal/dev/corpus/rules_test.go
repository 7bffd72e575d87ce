package corpus

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/remedy"
)

// rulePair is code that a rule fits, and the same after following its advice.
type rulePair struct {
	rule      string
	benchmark func(b *testing.B, followed bool)
	// difference is nil for a pair that is built around a cause too.
	difference func() string
}

// twins takes two functions with one result.
func twins[T any](rule string, before, after func() T) rulePair {
	benchmark := func(b *testing.B, followed bool) {
		version := choose(followed, before, after)
		for b.Loop() {
			version()
		}
	}
	return rulePair{rule, benchmark, func() string { return cmp.Diff(before(), after()) }}
}

func rulePairs() []rulePair {
	pairs := slices.Concat(waitingPairs(), setUpPairs(), textPairs(), libraryPairs(), mapPairs(), allocationPairs(), instructionPairs())
	for rule, benchmark := range map[string]func(*testing.B, bool){
		"clock": clock, "small-io": write, "contended-lock": mutex, "shared-atomic": counter, "channel": channel, "split": split,
		"pad": neighbours, "shard": mutex, "batch": counter, "shorten": section,
		"capacity": grow, "concatenation": concat, "boxing": box, "scratch": scratch, "object": nodes,
		"divide": modulo, "float-divide": divide, "square-root": root, "chase": chase, "scatter": gather, "stride": field, "stream": passes,
		"indirect-branch": dispatch, "branch": clamp, "accumulators": sum, "small-call": call,
	} {
		pairs = append(pairs, rulePair{rule: rule, benchmark: benchmark})
	}
	slices.SortFunc(pairs, func(a, b rulePair) int { return strings.Compare(a.rule, b.rule) })
	return pairs
}

func BenchmarkRules(b *testing.B) {
	for _, p := range rulePairs() {
		b.Run("rule/case="+p.rule+"/version=with", func(b *testing.B) { p.benchmark(b, false) })
		b.Run("rule/case="+p.rule+"/version=without", func(b *testing.B) { p.benchmark(b, true) })
	}
}

func TestEachRuleHasAPairWhoseVersionsAgree(t *testing.T) {
	var paired []string
	for _, p := range rulePairs() {
		paired = append(paired, p.rule)
		if p.difference != nil && p.difference() != "" {
			t.Errorf("%s: %s", p.rule, p.difference())
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(remedy.Names())), paired); diff != "" {
		t.Error(diff)
	}
}

// words returns some short ones in mixed case, of which every eighth has a character that HTML escapes.
func words(n int) (all []string) {
	for i := range n {
		word := fmt.Sprint([]string{"Alpha", "beta", "GammaDelta", "epsilon_zeta"}[i%4], i)
		if i%8 == 0 {
			word += "<"
		}
		all = append(all, word)
	}
	return all
}

// sumOver returns a function that adds up what another makes of each item.
func sumOver[T any](items []T, each func(T) int) func() int {
	return func() (sum int) {
		for _, item := range items {
			sum += each(item)
		}
		return sum
	}
}

// twinsOver takes two functions with one result for each item.
func twinsOver[T any](rule string, items []T, before, after func(T) int) rulePair {
	return twins(rule, sumOver(items, before), sumOver(items, after))
}

// few is how many items an iteration takes.
const few = 64
