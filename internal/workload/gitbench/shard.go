package gitbench

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// groups returns the functions that fit, with those that prepare for each other together, in their order.
func (p *packagePlan) groups(fits func(*function) bool) (groups [][]*function) {
	for _, f := range p.functions {
		if !fits(f) {
			continue
		}
		joined := []*function{f}
		groups = slices.DeleteFunc(groups, func(group []*function) bool {
			isLinked := slices.ContainsFunc(group, func(other *function) bool {
				return slices.Contains(f.Needs, other.name) || slices.Contains(other.Needs, f.name)
			})
			if isLinked {
				joined = append(joined, group...)
			}
			return isLinked
		})
		groups = append(groups, joined)
	}
	return groups
}

// dealShards gives the groups to the shards in turn. Nothing that is timed or that differs between machines has a say.
// How many sub-benchmarks a function has shows only when it runs, so those are dealt by their names.
func (s *Session) dealShards() {
	dealt := 0
	plan := sha256.New()
	// The seed of a shuffle is each shard's own.
	args := slices.DeleteFunc(s.runner.Flags.Args(), func(arg string) bool { return strings.HasPrefix(arg, "-test.shuffle") })
	fmt.Fprintln(plan, args, s.runner.Tags, s.options.Rules)
	for _, p := range s.packages {
		for _, group := range p.groups((*function).isSuspect) {
			if len(group) == 1 && group[0].HasChildren {
				continue
			}
			for _, f := range group {
				f.shard = 1 + dealt%s.shard.Count
			}
			dealt++
		}
		for _, f := range p.functions {
			fmt.Fprintln(plan, p.importPath, f.name, f.isSuspect(), f.shard)
		}
	}
	s.shard.Plan = fmt.Sprintf("%.6x", plan.Sum(nil))
}

// mayOwn reports whether any of a function's results may be this shard's.
func (s *Session) mayOwn(f *function) bool {
	return f.isSuspect() && (f.shard == 0 || f.shard == s.shard.Index)
}

// owner returns what tells this shard's results in a package, or nil if there is only one shard.
func (s *Session) owner(p *packagePlan) func(name string) bool {
	if s.shard.Count < 2 {
		return nil
	}
	return func(name string) bool {
		if f := p.function(record.FunctionOf(name)); f == nil || !f.isSuspect() || f.shard != 0 {
			return f != nil && f.shard == s.shard.Index
		}
		hash := sha256.Sum256([]byte(p.importPath + " " + record.Stem(name)))
		return 1+int(binary.LittleEndian.Uint32(hash[:])%uint32(s.shard.Count)) == s.shard.Index
	}
}

// untimedResults returns the stems of those that this shard has left to others, and of its own that
// it has cleared. By these a merge can tell if no shard took one.
func (s *Session) untimedResults() (left, cleared []string) {
	for _, p := range s.packages {
		owns := s.owner(p)
		if owns == nil || p.subject == nil {
			continue
		}
		for _, name := range p.subject.Disowned() {
			left = append(left, record.Title(p.importPath, record.Stem(name)))
		}
		for _, name := range p.traces[Head].Results {
			switch f, title := p.function(record.FunctionOf(name)), record.Title(p.importPath, record.Stem(name)); {
			case f == nil || !f.isCleared:
			case owns(name):
				cleared = append(cleared, title)
			default:
				left = append(left, title)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(left))), cleared
}
