package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Shard is the texts of one share of the measuring of two commits.
type Shard struct {
	Name  string // of its folder
	Sides [2]*analysis.Result
}

// ShardsOf holds the shard that ran each benchmark.
type ShardsOf map[record.BenchmarkID]int

// JoinShards refuses any that are not exactly the whole of one run.
func JoinShards(shards []Shard) (ShardsOf, error) {
	var problems []error
	var first record.Shard
	names, shardsOf := map[int]string{}, ShardsOf{}
	for _, shard := range shards {
		facts, err := shard.facts()
		if err != nil {
			problems = append(problems, fmt.Errorf("%s %w", shard.Name, err))
			continue
		}
		if len(names) == 0 {
			first = facts.Shard
		}
		its, name := facts.Shard, fmt.Sprintf("shard %v in %s", facts.Shard, shard.Name)
		switch firstName := names[first.Index]; {
		case its.Commits != first.Commits:
			err = fmt.Errorf("%s is of other commits: %s, where %s has %s", name, its.Commits, firstName, first.Commits)
		case its.Count != first.Count:
			err = fmt.Errorf("%s is of another run, since %s is one of %d", name, firstName, first.Count)
		case its.Plan != first.Plan:
			err = fmt.Errorf("%s divides other work than %s: their options, files or toolchains differ", name, firstName)
		case names[its.Index] != "":
			err = fmt.Errorf("%s repeats the one in %s", name, names[its.Index])
		case facts.CutShort:
			names[its.Index], err = shard.Name, fmt.Errorf("%s was cut short by --max-time or a signal", name)
		default:
			names[its.Index] = shard.Name
		}
		problems = append(problems, err)
		for _, b := range slices.Concat(shard.Sides[0].Benchmarks, shard.Sides[1].Benchmarks) {
			shardsOf[record.BenchmarkID{Package: b.Package, Name: b.Name}] = its.Index
		}
	}
	var missing []string
	for index := 1; index <= first.Count; index++ {
		if names[index] == "" {
			missing = append(missing, record.Shard{Index: index, Count: first.Count}.String())
		}
	}
	if len(missing) > 0 {
		problems = append(problems, errors.New("missing: shard "+strings.Join(missing, ", shard ")))
	}
	return shardsOf, cmp.Or(errors.Join(problems...), checkAllRan(shards, shardsOf))
}

// checkAllRan finds a sub-benchmark that each worker took for another's, since it has another name on each.
func checkAllRan(shards []Shard, ran ShardsOf) error {
	taken := map[string]bool{}
	for id := range ran {
		taken[record.Title(id.Package, record.Stem(id.Name))] = true
	}
	for _, shard := range shards {
		for _, facts := range shard.Sides[0].Diagnostics.Samplings {
			taken[facts.Cleared] = true
		}
	}
	for _, shard := range shards {
		for _, facts := range shard.Sides[0].Diagnostics.Samplings {
			if facts.LeftToOthers != "" && !taken[facts.LeftToOthers] {
				return fmt.Errorf("no shard has a result of %s, which shard %v in %s left to another: use workers on which it has the same name",
					facts.LeftToOthers, facts.Shard, shard.Name)
			}
		}
	}
	return nil
}

// facts returns what both its texts say of themselves. Its error goes on from the shard's name.
func (s Shard) facts() (record.Sampling, error) {
	sides := []*Side{{Result: s.Sides[0]}, {Result: s.Sides[1]}}
	facts, inTurn := turnsOf(sides)
	switch {
	case !inTurn:
		return facts, errors.New("has no two texts of one run of compare --git")
	case facts.Shard.Count == 0:
		return facts, errors.New("is of a run without --shard")
	case slices.ContainsFunc(sides, func(side *Side) bool { return !side.isWhole() }):
		return facts, fmt.Errorf("has shard %v, but a text of it is cut off", facts.Shard)
	}
	return facts, nil
}

func (s *Side) isWhole() bool {
	return slices.ContainsFunc(s.Diagnostics.Samplings, func(facts record.Sampling) bool { return facts.IsLast })
}

// families parts the changes into those that are corrected together. Each shard stops sampling by
// its own, so it keeps them when it is merged, and has an equal share of the chance of a false alarm.
func (c *Comparison) families(changes []Change) (families map[int][]Change, shares int) {
	families = map[int][]Change{}
	for _, change := range changes {
		shard := c.Sides[0].Shards[record.BenchmarkID{Package: change.Package, Name: change.fullName}]
		families[shard] = append(families[shard], change)
	}
	return families, max(1, c.turn.Shard.Count)
}
