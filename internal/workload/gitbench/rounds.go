package gitbench

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/sampler"
)

// mostRechecks is the rounds, after the first ones, that a benchmark can take while it is still in doubt.
const mostRechecks = 44

// measure takes rounds until every benchmark is decided, and returns the comparison of all their samples.
func (r *runner) measure(ctx context.Context) (*compare.Comparison, error) {
	var c *compare.Comparison
	var lastRound time.Duration
	for round := range r.Count + mostRechecks {
		wanted, total := r.wanted(c)
		if total == 0 && (round > 0 || len(r.pairs) == 0) {
			break
		}
		left := sampler.Left(ctx, lastRound, r.Count-round, r.Count+mostRechecks-round)
		if round < r.Count {
			r.Progress(fmt.Sprintf("round %d of %d, with %d to sample%s", round+1, r.Count, total, left))
		} else {
			r.Progress(fmt.Sprintf("rechecking %d on layout %d%s", total, round+1, left))
		}
		start := time.Now()
		err := r.round(ctx, wanted, round)
		if err != nil && round > 0 && sampler.OutOfTime(ctx) {
			r.cutShort = true
			break
		}
		if lastRound = time.Since(start); err == nil && round+1 >= r.Count {
			c, err = r.compare()
		}
		if err != nil {
			return nil, err
		}
	}
	return r.compare()
}

// wanted returns, for each pair, the head's benchmarks that need another round: all, until there is a comparison.
func (r *runner) wanted(c *compare.Comparison) (byPair [][]*sampler.Benchmark, total int) {
	type benchmark struct{ pkg, name string }
	open := map[benchmark]bool{}
	if c != nil {
		for _, row := range c.Open() {
			open[benchmark{row.Package, row.FullName(head)}] = true
		}
	}
	for _, p := range r.pairs {
		own := slices.DeleteFunc(p.shared(), func(b *sampler.Benchmark) bool {
			isSuites := open[benchmark{"", b.Name}]
			return c != nil && !isSuites && !open[benchmark{p[head].ImportPath, b.Name}]
		})
		byPair, total = append(byPair, own), total+len(own)
	}
	return byPair, total
}

func (r *runner) round(ctx context.Context, wanted [][]*sampler.Benchmark, round int) error {
	var subjects []*sampler.Subject
	for i, p := range r.pairs {
		if len(wanted[i]) > 0 {
			subjects = append(subjects, p[base], p[head])
		}
	}
	if err := sampler.LinkAll(ctx, subjects, round); err != nil {
		return err
	}
	for _, p := range r.pairs {
		// One sample is enough to list a benchmark as new or gone.
		for which, s := range p {
			if lone := p.lone(which); round == 0 && len(lone) > 0 {
				if err := s.Sample(ctx, lone, round); err != nil {
					return err
				}
			}
		}
	}
	for range sampler.Attempts {
		for i, p := range r.pairs {
			if len(wanted[i]) == 0 {
				continue
			}
			for _, batch := range p[head].Batches(wanted[i]) {
				if err := p.sample(ctx, batch, round); err != nil {
					return err
				}
			}
			wanted[i] = slices.DeleteFunc(wanted[i], p.hasQuietIfItCan)
		}
	}
	return nil
}

func (p pair) hasQuietIfItCan(after *sampler.Benchmark) bool {
	before := p[base].Find(after.Name)
	return before == nil || after.Failed || !p[base].LacksQuiet(before) && !p[head].LacksQuiet(after)
}

// sample keeps only whole pairs. Which side goes first is random, so that no periodic noise can favour one.
func (p pair) sample(ctx context.Context, batch []*sampler.Benchmark, round int) error {
	for _, which := range rand.Perm(len(p)) {
		if err := p[which].Sample(ctx, p.versions(which, batch), round); err != nil {
			for _, b := range slices.Concat(batch, p.versions(base, batch)) {
				b.Forget(round)
			}
			return err
		}
	}
	return nil
}

// texts returns each side's samples from a round on. All that the verdict rests on is in those from round 0.
func (r *runner) texts(fromRound int) (texts Texts) {
	for which, side := range r.sides {
		if side == nil {
			continue
		}
		var facts, results bytes.Buffer
		for _, p := range r.pairs {
			if p[which] != nil {
				results.Write(p[which].Text(fromRound))
			}
		}
		sampling := record.Sampling{
			Timestamp: r.started.UnixNano(), Commit: side.commit, CutShort: r.cutShort, FirstRounds: r.Count,
		}
		for _, sampling.Unchanged = range append([]string{""}, r.unchanged...) {
			_ = record.Line{Sampling: &sampling}.Write(&facts) // no import path is too long for it
		}
		if fromRound > 0 {
			facts.Reset()
		}
		if results.Len() > 0 || fromRound == 0 && len(r.unchanged) > 0 {
			texts[which] = slices.Concat(facts.Bytes(), []byte(record.SamplingUnitLines()), results.Bytes())
		}
	}
	return texts
}

func (r *runner) compare() (*compare.Comparison, error) {
	var sides []*compare.Side
	for which, text := range r.texts(0) {
		result, err := analysis.OfText(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.sides[which].label, err)
		}
		sides = append(sides, &compare.Side{Label: r.sides[which].label, Result: result})
	}
	return compare.New(sides, r.Thresholds), nil
}
