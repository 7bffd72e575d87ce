package gitbench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
)

const (
	layouts        = 8
	pairsPerLayout = 12
	// After this many layouts, a suspect that no longer looks like one is let go.
	earlyLayouts = 2
	// firstStageShare of the time left is for the first measurement, and the rest for rechecks.
	firstStageShare = 0.6
)

type stage int

const (
	first stage = iota
	again
	stages
)

// round takes one pair of each target, and keeps only whole pairs.
// Which side goes first is random, so that no periodic noise can favour one.
func (r *runner) round(ctx context.Context, targets []*target, in stage, layout int) error {
	for _, t := range targets {
		var pair Texts
		for _, which := range rand.Perm(len(r.sides)) {
			// One sample is enough to list a benchmark as new or gone.
			if s := t.on[which]; s == nil || !t.shared() && len(s.texts[first]) > 0 {
				continue
			}
			var err error
			pair[which], err = r.sample(ctx, t, which, layout)
			if err != nil {
				return err
			}
		}
		for which, s := range t.on {
			if s != nil {
				s.texts[in] = append(s.texts[in], pair[which]...)
			}
		}
	}
	return nil
}

// outOfTime tells the deadline from a failure or an interruption.
func outOfTime(ctx context.Context) bool { return errors.Is(ctx.Err(), context.DeadlineExceeded) }

func (r *runner) measure(ctx context.Context) (rounds int, err error) {
	start := time.Now()
	allowed := time.Duration(firstStageShare * float64(r.deadline.Sub(start)))
	for ; rounds < r.Count && (rounds == 0 || time.Since(start) < allowed); rounds++ {
		r.Progress(fmt.Sprintf("round %d of %d", rounds+1, r.Count))
		if err := r.round(ctx, r.targets, first, 0); err != nil {
			if rounds > 0 && outOfTime(ctx) {
				break
			}
			return rounds, err
		}
	}
	return rounds, nil
}

// texts returns each side's samples of a stage. Those of the first follow what is known of its gaps.
func (r *runner) texts(of stage) (texts Texts) {
	for which, side := range r.sides {
		if side != nil && of == first {
			texts[which] = slices.Clone(side.gaps)
		}
		for _, t := range r.targets {
			if s := t.on[which]; s != nil {
				texts[which] = append(texts[which], s.texts[of]...)
			}
		}
	}
	return texts
}

func (r *runner) compare(of stage) (*compare.Comparison, error) {
	var sides []*compare.Side
	for which, text := range r.texts(of) {
		result, err := analysis.OfText(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.sides[which].label, err)
		}
		sides = append(sides, &compare.Side{Label: r.sides[which].label, Result: result, Listed: true})
	}
	return compare.New(sides, r.Thresholds), nil
}

func (r *runner) suspects(c *compare.Comparison) []*target {
	rows := c.Suspects()
	return slices.DeleteFunc(slices.Clone(r.targets), func(t *target) bool {
		return !t.shared() || !slices.ContainsFunc(rows, func(row *compare.Row) bool {
			if row.Suite {
				return row.Name == t.name
			}
			return row.FullName(head) == t.name && row.Package == t.pkg
		})
	})
}

// recheck measures the suspects again on builds with their functions in other
// orders, so that the alignment of one build is not blamed on the change.
// It returns their comparison, which may be nil, and a warning if time ran out.
func (r *runner) recheck(ctx context.Context, suspects []*target) (*compare.Comparison, *compare.RechecksCut, error) {
	var second *compare.Comparison
	for used := 0; used < layouts && len(suspects) > 0; used++ {
		r.Progress(fmt.Sprintf("rechecking %d suspects on layout %d of %d", len(suspects), used+1, layouts))
		var err error
		for pair := 0; pair < pairsPerLayout && err == nil; pair++ {
			err = r.round(ctx, suspects, again, used+1)
		}
		switch {
		case err != nil && outOfTime(ctx):
			return second, &compare.RechecksCut{Done: used, Planned: layouts}, nil
		case err != nil:
			return nil, nil, err
		case !slices.ContainsFunc(suspects, (*target).shared):
			return second, nil, nil
		case used+1 < earlyLayouts:
			continue // one layout cannot tell a change from its alignment
		}
		second, err = r.compare(again)
		if err != nil {
			return nil, nil, err
		}
		suspects = r.suspects(second)
	}
	return second, nil, nil
}
