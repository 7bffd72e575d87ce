package main

import (
	"errors"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/trend"
	"github.com/ridgeline-go/ridgeline/internal/input"
)

// history takes a single run too, since every history starts as one.
func (f *compareFlags) history(cmd *cobra.Command, args []string) (*trend.Trend, error) {
	var sides []*compare.Side
	var leftOut []trend.LeftOut
	labelled := false
	groups := input.ByLabel(args)
	runs, errs := readRuns(cmd, groups)
	for i, group := range groups {
		labelled = labelled || group.IsLabelled
		switch err := errs[i]; {
		case errors.Is(err, profile.ErrFailedRun), errors.Is(err, profile.ErrNoResults):
			leftOut = append(leftOut, trend.LeftOut{Label: group.Label, Why: err})
		case err != nil:
			return nil, err
		default:
			sides = append(sides, runs[i])
		}
	}
	if len(sides) == 0 && len(leftOut) > 0 {
		return nil, leftOut[0].Why
	} else if len(sides) == 0 {
		return nil, errors.New("name the files of the history")
	}
	if err := f.filter(cmd, sides); err != nil {
		return nil, err
	}
	t, err := trend.New(sides, labelled, f.limits)
	if err == nil {
		t.LeftOut = leftOut
	}
	return t, err
}

// readRuns returns a side or an error for each group. Only a few are whole in memory at a time.
func readRuns(cmd *cobra.Command, groups []input.Group) ([]*compare.Side, []error) {
	const mostAtOnce = 4
	sides, errs := make([]*compare.Side, len(groups)), make([]error, len(groups))
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for i, group := range groups {
		readers.Go(func() error {
			sides[i] = &compare.Side{Label: group.Label}
			if sides[i].Result, errs[i] = analyse(cmd, group.Files); errs[i] == nil {
				sides[i].KeepOnlyMedians()
			}
			return nil
		})
	}
	_ = readers.Wait() // the errors are by group
	return sides, errs
}
