package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/atomicfile"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/report"
)

type compareFlags struct {
	gate, otherHosts bool
	thresholds       []string
	rank, save       string
	git              gitbench.Options
}

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare {[LABEL=]OLD [LABEL=]NEW [MORE...] | --git BASE[..HEAD] [PKG...]}",
		Short: "Compare commits or hosts, and gate regressions",
		Long: "Compare saved benchmark output or profiles with the first, or measure two commits in turn.\n" +
			"Files with one label are pooled. With --gate, the exit status is 1 for a regression and 2 if it cannot know.",
		Example: `  ridgeline compare old.txt new.txt
  ridgeline compare --gate --git origin/main --threshold 'Parse@B/op=20%' ./...
  ridgeline compare --rank 'RAM/policy=physical/mode=read' fleet/*.txt`,
	}
	out := newOutput(cmd, map[string]func(io.Writer, *compare.Comparison) error{
		"text": render.ComparisonText, "markdown": render.ComparisonMarkdown, "html": render.ComparisonHTML, "json": render.JSON[*compare.Comparison],
	})
	var f compareFlags
	flags := cmd.Flags()
	flags.BoolVar(&f.gate, "gate", false, "exit 1 on a regression, and 2 if that cannot be known")
	flags.StringArrayVar(&f.thresholds, "threshold", nil, "the least change that counts, as `[RE[@UNIT]=]N%`; repeatable (default 5%)")
	flags.BoolVar(&f.otherHosts, "allow-different-hosts", false, "gate even if the hosts or the working sets differ")
	flags.StringVar(&f.rank, "rank", "", "rank the sides by the benchmark that matches `RE`, and name the outliers")
	flags.StringVar(&f.git.Range, "git", "", "measure `BASE[..HEAD]` in turn; HEAD defaults to the working tree")
	flags.StringVar(&f.git.Bench, "bench", ".", "with --git, the benchmarks that match `RE`")
	flags.IntVar(&f.git.Count, "count", gitbench.DefaultCount, "with --git, take `N` rounds")
	flags.DurationVar(&f.git.SampleTime, "benchtime", gitbench.DefaultSampleTime, "with --git, make each sample about `D` long")
	flags.DurationVar(&f.git.MaxTime, "max-time", gitbench.DefaultMaxTime, "with --git, finish within `D`")
	flags.StringVar(&f.git.Tags, "tags", "", "with --git, build with these `tags`")
	flags.StringVar(&f.save, "save", "", "with --git, save the texts in `DIR` (default a new temporary folder)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.check(args...); err != nil {
			return err
		}
		c, err := f.compare(cmd, args)
		if err == nil && f.rank != "" {
			err = c.Rank(f.rank)
		}
		if err != nil {
			return err
		}
		if f.gate {
			c.RunGate(f.otherHosts)
		}
		if err := out.write(cmd.OutOrStdout(), c); err != nil || !f.gate {
			return err
		}
		return gateStatus(cmd, c.Gate, out.format != "text" || out.path != "")
	}
	return cmd
}

// gateStatus also puts the grounds in the log if the output does not.
func gateStatus(cmd *cobra.Command, gate *compare.Outcome, explain bool) error {
	switch {
	case gate.Status == compare.Unknown:
		return errors.New("the gate cannot know: " + strings.Join(gate.Obstacles, " "))
	case gate.Status == compare.Pass:
		return nil
	case explain:
		say(cmd.ErrOrStderr(), "regression: "+strings.Join(gate.Regressions, "\nregression: "))
	}
	return exitStatus(1)
}

func (f *compareFlags) compare(cmd *cobra.Command, args []string) (*compare.Comparison, error) {
	for _, text := range f.thresholds {
		if err := f.git.Thresholds.Add(text); err != nil {
			return nil, err
		}
	}
	if cmd.Flags().Changed("git") {
		return f.measureCommits(cmd, args)
	}
	for _, name := range []string{"bench", "count", "benchtime", "max-time", "tags", "save"} {
		if cmd.Flags().Changed(name) {
			return nil, fmt.Errorf("--%s goes with --git", name)
		}
	}
	sides, err := readSides(cmd, args)
	if err != nil {
		return nil, err
	}
	return compare.New(sides, f.git.Thresholds), nil
}

// readSides pools the files that were given one label.
func readSides(cmd *cobra.Command, args []string) (sides []*compare.Side, err error) {
	var paths [][]string
	for _, arg := range args {
		label, path, labelled := strings.Cut(arg, "=")
		if _, err := os.Stat(arg); err == nil || !labelled || label == "" {
			label, path, labelled = arg, arg, false
		}
		i := slices.IndexFunc(sides, func(s *compare.Side) bool { return s.Label == label })
		if i < 0 || !labelled {
			i, sides, paths = len(sides), append(sides, &compare.Side{Label: label}), append(paths, nil)
		}
		paths[i] = append(paths[i], path)
	}
	if len(sides) < 2 {
		return nil, errors.New("name at least two files with different labels, or use --git BASE")
	}
	for i, side := range sides {
		if side.Profile, err = readProfile(cmd, &report.Builder{}, paths[i]...); err != nil {
			return nil, err
		}
	}
	return sides, nil
}

func (f *compareFlags) measureCommits(cmd *cobra.Command, packages []string) (*compare.Comparison, error) {
	if f.git.Count < 1 || f.git.SampleTime < time.Millisecond || f.git.MaxTime <= 0 {
		return nil, errors.New("--count must be 1 or more, --benchtime 1ms or more, and --max-time positive")
	}
	if f.save != "" {
		if _, err := makeFolder(f.save); err != nil {
			return nil, err
		}
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	update, finish := statusLine(cmd.ErrOrStderr())
	f.git.Packages, f.git.Progress = packages, update
	result, err := gitbench.Run(ctx, f.git)
	finish()
	return result.Comparison, errors.Join(err, f.saveTexts(cmd, result))
}

// saveTexts keeps out of the user's tree unless told where to save.
func (f *compareFlags) saveTexts(cmd *cobra.Command, result gitbench.Result) (err error) {
	if len(result.First[0]) == 0 {
		return nil
	}
	if f.save == "" {
		if f.save, err = os.MkdirTemp("", "ridgeline-compare-"); err != nil {
			return err
		}
	}
	for name, text := range map[string][]byte{
		"base.txt": result.First[0], "head.txt": result.First[1], "base-recheck.txt": result.Rechecks[0], "head-recheck.txt": result.Rechecks[1],
	} {
		err = errors.Join(err, atomicfile.Bytes(filepath.Join(f.save, name), text))
	}
	if err == nil {
		say(cmd.ErrOrStderr(), "Saved base.txt and head.txt, and any rechecks, in "+f.save)
	}
	return err
}
