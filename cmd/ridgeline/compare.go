package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

type compareFlags struct {
	gate, trend, merge bool
	allowed            compare.GateOptions
	thresholds, units  []string
	rank               string
	limits             compare.Thresholds
	commitFlags

	failures error // of benchmarks under --git, and of saving their texts
}

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare {[LABEL=]OLD [LABEL=]NEW [MORE...] | --trend FILE... | --git BASE[..HEAD] [PKG...] | --merge DIR...}",
		Short: "Compare commits or hosts, and gate regressions",
		Long: "Compare saved benchmark output or profiles with the first, or measure two commits in turn.\n" +
			"--git takes its defaults from .ridgeline.yml at the top of the repository.\n" +
			"Files with one label are pooled. With --gate, the exit status is 1 for a regression and 2 if it cannot know.",
		Example: `  ridgeline compare old.txt new.txt
  ridgeline compare --gate --git origin/main --threshold 'Parse@B/op=20%' ./...
  ridgeline compare --git origin/main --shard 2/4 --save shard2 ./...
  ridgeline compare --gate --merge shard1 shard2 shard3 shard4
  ridgeline compare --rank 'RAM/policy=physical/mode=read' fleet/*.txt
  ridgeline compare --trend -o trend.html history/*.txt`,
	}
	out, detail := addOutputFlags(cmd), addDetailFlags(cmd)
	var f compareFlags
	flags := cmd.Flags()
	flags.BoolVar(&f.gate, "gate", false, "exit 1 on a regression, and 2 if that cannot be known")
	flags.StringArrayVar(&f.thresholds, "threshold", nil,
		"the least change that counts, as `[RE[@UNIT]=]N%`, or RE[@UNIT]=any; repeatable (default "+
			phrase.Percent(compare.DefaultThreshold)+")")
	flags.BoolVar(&f.allowed.OtherHosts, "allow-different-hosts", false,
		"gate even if the hosts or the working sets differ")
	flags.BoolVar(&f.allowed.RequireAll, "require-all", false,
		"gate, and exit 2 if a benchmark was removed or never ran")
	flags.StringArrayVar(&f.units, "unit", nil, "judge only this `UNIT`, such as instructions/op; repeatable")
	flags.StringVar(&f.rank, "rank", "", "rank the sides by the benchmark that matches `RE`, and name the outliers")
	flags.BoolVar(&f.trend, "trend", false, "take the files as a history, and find its steps and drifts")
	flags.BoolVar(&f.merge, "merge", false, "judge the shards of one run, from the folders that they saved")
	f.add(cmd)
	for _, other := range []string{"gate", "require-all", "rank", "git", "unit", "merge"} {
		cmd.MarkFlagsMutuallyExclusive("trend", other)
	}
	for _, other := range []string{"git", "bench"} {
		cmd.MarkFlagsMutuallyExclusive("merge", other)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.gate = f.gate || f.allowed.RequireAll
		guard := output.Guard{Uses: output.CommitPaths(f.save), Command: f.running.testFlags}
		for _, group := range input.ByLabel(args) {
			for _, file := range group.Files {
				guard.Uses = append(guard.Uses, file.Path)
			}
		}
		for i := 0; f.merge && i < len(args); i++ {
			guard.Uses = append(guard.Uses, output.CommitPaths(args[i])...)
		}
		if err := out.Check(guard, output.Target{Path: f.annotations}); err != nil {
			return err
		}
		if err := f.check(cmd); err != nil {
			return err
		}
		if f.trend {
			t, err := f.history(cmd, args)
			if err != nil {
				return err
			}
			return detail.write(cmd, out, render.Trend(t))
		}
		if f.dryRun {
			plan, err := f.planCommits(cmd, args)
			if err != nil {
				return err
			}
			return detail.write(cmd, out, plan)
		}
		c, err := f.compare(cmd, args, out)
		if err == nil && f.rank != "" {
			err = c.Rank(f.rank)
		}
		if err != nil {
			return err
		}
		if f.gate {
			c.RunGate(f.allowed)
		}
		if err := errors.Join(detail.write(cmd, out, render.Comparison(c)), f.failures); err != nil || !f.gate {
			return err
		}
		return gateStatus(cmd, c, !out.IsPlain())
	}
	return cmd
}

// gateStatus also puts the grounds in the log if the output does not.
func gateStatus(cmd *cobra.Command, c *compare.Comparison, explain bool) error {
	switch {
	case c.Gate.Status == compare.Unknown:
		return errors.New("the gate cannot know: " +
			strings.Join(phrase.Sentences(c.Gate.Obstacles), " "))
	case c.Gate.Status == compare.Pass:
		return nil
	case explain:
		say(cmd.ErrOrStderr(), "regression: "+strings.Join(wording.Regressions(c), "\nregression: "))
	}
	return exitStatus(1)
}

// check also reads the thresholds.
func (f *compareFlags) check(cmd *cobra.Command) error {
	for _, text := range f.thresholds {
		if err := f.limits.Add(text); err != nil {
			return err
		}
	}
	for _, name := range commitFlagNames() {
		if cmd.Flags().Changed(name) && !cmd.Flags().Changed("git") {
			return fmt.Errorf("--%s goes with --git", name)
		}
	}
	return nil
}

func (f *compareFlags) compare(cmd *cobra.Command, args []string, out *output.Destination) (*compare.Comparison, error) {
	if cmd.Flags().Changed("git") {
		return f.measureCommits(cmd, args, out)
	}
	if f.merge {
		return f.mergeShards(cmd, args)
	}
	groups := input.ByLabel(args)
	if len(groups) < 2 {
		return nil, errors.New("name at least two files with different labels, or use --git BASE")
	}
	var sides []*compare.Side
	for _, group := range groups {
		result, err := analyse(cmd, group.Files)
		if err != nil {
			return nil, err
		}
		sides = append(sides, &compare.Side{Label: group.Label, Result: result})
	}
	if err := f.filter(cmd, sides); err != nil {
		return nil, err
	}
	return compare.New(sides, f.limits, f.units...), nil
}

func (f *compareFlags) filter(cmd *cobra.Command, sides []*compare.Side) error {
	if !cmd.Flags().Changed("bench") {
		return nil
	}
	return compare.Filter(sides, f.running.bench)
}
