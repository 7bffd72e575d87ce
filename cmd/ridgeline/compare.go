package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/trend"
	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
)

type compareFlags struct {
	gate, trend       bool
	gateOptions       compare.GateOptions
	thresholds, units []string
	rank, save        string
	git               gitbench.Options

	failures error // of benchmarks under --git
}

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare {[LABEL=]OLD [LABEL=]NEW [MORE...] | --trend FILE... | --git BASE[..HEAD] [PKG...]}",
		Short: "Compare commits or hosts, and gate regressions",
		Long: "Compare saved benchmark output or profiles with the first, or measure two commits in turn.\n" +
			"Files with one label are pooled. With --gate, the exit status is 1 for a regression and 2 if it cannot know.",
		Example: `  ridgeline compare old.txt new.txt
  ridgeline compare --gate --git origin/main --threshold 'Parse@B/op=20%' ./...
  ridgeline compare --rank 'RAM/policy=physical/mode=read' fleet/*.txt
  ridgeline compare --trend -o trend.html history/*.txt`,
	}
	out, detail := addOutputFlags(cmd), addDetailFlags(cmd)
	var f compareFlags
	flags := cmd.Flags()
	flags.BoolVar(&f.gate, "gate", false, "exit 1 on a regression, and 2 if that cannot be known")
	flags.StringArrayVar(&f.thresholds, "threshold", nil,
		"the least change that counts, as `[RE[@UNIT]=]N%`; repeatable (default "+
			wording.Percent(compare.DefaultThreshold)+")")
	flags.BoolVar(&f.gateOptions.OtherHosts, "allow-different-hosts", false,
		"gate even if the hosts or the working sets differ")
	flags.BoolVar(&f.gateOptions.RequireAll, "require-all", false,
		"gate, and exit 2 if a benchmark was removed or never ran")
	flags.StringArrayVar(&f.units, "unit", nil, "judge only this `UNIT`, such as instructions/op; repeatable")
	flags.StringVar(&f.rank, "rank", "", "rank the sides by the benchmark that matches `RE`, and name the outliers")
	flags.BoolVar(&f.trend, "trend", false, "take the files as a history, and find its steps and drifts")
	flags.StringVar(&f.git.Range, "git", "", "measure `BASE[..HEAD]` in turn; HEAD defaults to the working tree")
	flags.StringVar(&f.git.Bench, "bench", ".", "only the benchmarks that match `RE`, as for go test -bench")
	flags.IntVar(&f.git.Count, "count", gitbench.DefaultCount, "with --git, take `N` rounds before the rechecks")
	flags.DurationVar(&f.git.SampleTime, "benchtime", gitbench.DefaultSampleTime,
		"with --git, make each sample about `D` long")
	flags.DurationVar(&f.git.MaxTime, "max-time", gitbench.DefaultMaxTime, "with --git, finish within `D`")
	flags.StringVar(&f.git.Tags, "tags", "", "with --git, build with these `tags`")
	flags.StringVar(&f.save, "save", "",
		"with --git, save the texts and profiles in `DIR` (default a new temporary folder)")
	for _, other := range []string{"gate", "require-all", "rank", "git", "unit"} {
		cmd.MarkFlagsMutuallyExclusive("trend", other)
	}
	cmd.MarkFlagsMutuallyExclusive("git", "unit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.gate = f.gate || f.gateOptions.RequireAll
		var paths []string
		for _, group := range input.ByLabel(args) {
			paths = append(paths, group.Paths...)
		}
		if err := out.Check(paths...); err != nil {
			return err
		}
		if err := f.check(cmd); err != nil {
			return err
		}
		if f.trend {
			sides, err := f.readSides(cmd, args, 1)
			if err != nil {
				return err
			}
			return detail.write(cmd, out, render.Trend(trend.New(sides, f.git.Thresholds)))
		}
		c, err := f.compare(cmd, args)
		if err == nil && f.rank != "" {
			err = c.Rank(f.rank)
		}
		if err != nil {
			return err
		}
		if f.gate {
			c.RunGate(f.gateOptions)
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
			strings.Join(wording.Each(c.Gate.Obstacles, wording.Obstacle), " "))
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
		if err := f.git.Thresholds.Add(text); err != nil {
			return err
		}
	}
	for _, name := range []string{"count", "benchtime", "max-time", "tags", "save"} {
		if cmd.Flags().Changed(name) && !cmd.Flags().Changed("git") {
			return fmt.Errorf("--%s goes with --git", name)
		}
	}
	return nil
}

func (f *compareFlags) compare(cmd *cobra.Command, args []string) (*compare.Comparison, error) {
	if cmd.Flags().Changed("git") {
		return f.measureCommits(cmd, args)
	}
	sides, err := f.readSides(cmd, args, 2)
	if err != nil {
		return nil, err
	}
	return compare.New(sides, f.git.Thresholds, f.units...), nil
}

// readSides takes a single run for a trend, since every history starts as one.
func (f *compareFlags) readSides(cmd *cobra.Command, args []string, least int) (sides []*compare.Side, err error) {
	groups := input.ByLabel(args)
	if len(groups) < least {
		return nil, errors.New("name at least two files with different labels, or use --git BASE")
	}
	for _, group := range groups {
		result, err := analyse(cmd, group.Paths...)
		if err != nil {
			return nil, err
		}
		sides = append(sides, &compare.Side{Label: group.Label, Result: result})
	}
	if cmd.Flags().Changed("bench") {
		err = compare.Filter(sides, f.git.Bench)
	}
	return sides, err
}

func (f *compareFlags) measureCommits(cmd *cobra.Command, packages []string) (*compare.Comparison, error) {
	if err := f.git.Check(); err != nil {
		return nil, err
	}
	if f.save != "" {
		if _, err := output.MakeFolder(f.save); err != nil {
			return nil, err
		}
	}
	ctx, stop := interrupt.Context(cmd.Context())
	defer stop()
	update, finish := statusLine(cmd.ErrOrStderr())
	f.git.Packages, f.git.Progress, f.git.Survey = packages, update, new(surveySettings(nil))
	result, err := gitbench.Run(ctx, f.git)
	finish()
	f.failures = errors.Join(result.Failures...)
	if err != nil {
		err = errors.Join(f.failures, err)
	}
	// An interrupted command leaves nothing that was not asked for.
	if len(result.All[0]) > 0 && (f.save != "" || ctx.Err() == nil) {
		err = errors.Join(err, saveTexts(cmd, f.save, result))
	}
	return result.Comparison, err
}

// saveTexts keeps out of the user's tree unless told where to save.
func saveTexts(cmd *cobra.Command, dir string, result gitbench.Result) (err error) {
	if dir == "" {
		dir, err = os.MkdirTemp("", "ridgeline-compare-")
		if err != nil {
			return err
		}
	}
	base, head := result.Surveys[0], result.Surveys[1]
	files := output.CommitFiles(result.All, result.Rechecks, [2][]byte{base.Text, head.Text},
		[2]func(io.Writer) error{base.WritePprof, head.WritePprof})
	saved, err := output.Save(dir, files)
	if err == nil {
		say(cmd.ErrOrStderr(), saved)
	}
	return err
}
