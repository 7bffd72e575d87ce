package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/gate"
	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// commitFlags is those of compare that go with --git.
type commitFlags struct {
	revisions, save, annotations string
	running                      *runFlags
	shard                        record.Shard
	ignore                       []string
	dryRun                       bool
}

func (f *commitFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.revisions, "git", "", "measure `BASE[..HEAD]` in turn; HEAD defaults to the working tree")
	f.running = addRunFlags(cmd, "with --git, take at least `N` samples of each (default until it is decided)",
		runner.DefaultMaxTime, "with --git, finish within `D`")
	flags.StringVar(&f.save, "save", "", "with --git, save the texts and profiles in `DIR` (default a new temporary folder)")
	flags.StringVar(&f.annotations, "annotations", "", "with --git, write GitHub's commands that mark each regression's line to `FILE`")
	flags.Var(&f.shard, "shard", "with --git, take only this share of the work; --merge joins the shares")
	flags.StringArrayVar(&f.ignore, "ignore", nil, "with --git, files that match `GLOB` are no benchmark's data; repeatable")
	flags.BoolVar(&f.dryRun, "dry-run", false, "with --git, list what would run, why and for how long")
}

func commitFlagNames() []string {
	return append(runFlagNames(), "count", "max-time", "save", "annotations", "shard", "ignore", "dry-run")
}

// gateOptions checks the flags as they stand.
func (f *compareFlags) gateOptions(cmd *cobra.Command, packages []string, rules []record.Rule) (options gate.Options, err error) {
	options.Range, options.Shard, options.Ignore, options.Rules = f.revisions, f.shard, f.ignore, rules
	options.Options.Options, err = f.running.options(cmd, packages)
	for _, glob := range f.ignore {
		err = errors.Join(err, gitbench.CheckGlob(glob))
	}
	for _, text := range f.thresholds {
		options.Rules = append(options.Rules, record.Rule{Kind: record.ThresholdRule, Text: text})
	}
	for _, unit := range f.units {
		options.Rules = append(options.Rules, record.Rule{Kind: record.UnitRule, Text: unit})
	}
	return options, errors.Join(err, compare.CheckRules(options.Rules))
}

// withSettings returns the options once the repository's settings have filled in the flags.
func (f *compareFlags) withSettings(cmd *cobra.Command, packages []string) (gate.Options, error) {
	file, prefix, rules, err := settingsOfCommits(cmd, f.revisions)
	if err == nil {
		packages, err = applySettings(cmd, file, prefix, packages)
	}
	if err != nil {
		return gate.Options{}, err
	}
	options, err := f.gateOptions(cmd, packages, rules)
	return options, blameSettings(file, err)
}

func (f *compareFlags) planCommits(cmd *cobra.Command, packages []string) (*document.Document, error) {
	options, err := f.gateOptions(cmd, packages, nil)
	if err == nil {
		options, err = f.withSettings(cmd, packages)
	}
	if err != nil {
		return nil, err
	}
	ctx, stop := interrupt.Context(cmd.Context())
	defer stop()
	update, finish := statusLine(cmd.ErrOrStderr())
	defer finish()
	options.Progress = update
	plan, each, err := gate.Plan(ctx, options)
	return render.Plan(plan, each, options.Rules), err
}

func (f *compareFlags) measureCommits(cmd *cobra.Command, packages []string, out *output.Destination) (*compare.Comparison, error) {
	_, err := f.gateOptions(cmd, packages, nil)
	if err == nil && f.save != "" {
		_, err = output.MakeFolder(f.save)
	}
	if err != nil {
		return nil, err
	}
	moved, err := output.ClearCommitFiles(f.save)
	if moved != "" {
		say(cmd.ErrOrStderr(), moved)
	}
	if err := errors.Join(err, output.Clear(out.Path), output.Clear(f.annotations)); err != nil {
		return nil, err
	}
	options, err := f.withSettings(cmd, packages)
	if err != nil {
		return nil, err
	}
	ctx, stop := interrupt.Context(cmd.Context())
	defer stop()
	update, finish := statusLine(cmd.ErrOrStderr())
	options.Progress, options.Survey = update, new(surveySettings(nil))
	result, err := gate.Run(ctx, options)
	finish()
	f.failures = errors.Join(result.Failures...)
	if err != nil {
		err = errors.Join(f.failures, err)
	}
	// An interrupted command with no sample leaves nothing that was not asked for.
	if len(result.Texts[0]) > 0 && (f.save != "" || ctx.Err() == nil || err == nil) {
		// Texts that cannot be saved must not cost the verdict too.
		f.failures = errors.Join(f.failures, saveTexts(cmd, f.save, result))
	}
	if f.annotations != "" && err == nil {
		commands := render.Annotations(result.Comparison, func(title string) (string, int) {
			return result.Places[title].File, result.Places[title].Line
		})
		f.failures = errors.Join(f.failures, output.Keep(cmd.OutOrStdout(), f.annotations, commands))
	}
	return result.Comparison, err
}

// saveTexts keeps out of the user's tree unless told where to save.
func saveTexts(cmd *cobra.Command, dir string, result gate.Result) (err error) {
	if dir == "" {
		dir, err = os.MkdirTemp("", "ridgeline-compare-")
		if err != nil {
			return err
		}
	}
	base, head := result.Surveys[0], result.Surveys[1]
	files := output.CommitFiles(result.Texts, [2][]byte{base.Text, head.Text},
		[2]func(io.Writer) error{base.WritePprof, head.WritePprof})
	saved, err := output.Save(dir, files)
	if err == nil {
		say(cmd.ErrOrStderr(), saved)
	}
	return err
}

// mergeShards reads the folders that their runs have saved.
func (f *compareFlags) mergeShards(cmd *cobra.Command, dirs []string) (*compare.Comparison, error) {
	if len(dirs) == 0 {
		return nil, errors.New("name the folder that each shard has saved")
	}
	labels := [2]string{"base", "head"}
	// pool reads a file of each side from the folders that have it.
	pool := func(dirs []string, ending string) (results [2]*analysis.Result, err error) {
		for which := 0; which < len(labels) && err == nil; which++ {
			var paths []string
			for _, dir := range dirs {
				paths = append(paths, filepath.Join(dir, labels[which]+ending))
			}
			results[which], err = analyse(cmd, input.ByName(paths))
		}
		return results, err
	}
	var shards []compare.Shard
	var unread []error
	for _, dir := range dirs {
		if sides, err := pool([]string{dir}, ".txt"); err != nil {
			unread = append(unread, fmt.Errorf("%s has no whole shard: %w", dir, err))
		} else {
			shards = append(shards, compare.Shard{Name: dir, Sides: sides})
		}
	}
	shardsOf, err := compare.JoinShards(shards)
	if err := errors.Join(append(unread, err)...); err != nil {
		return nil, err
	}
	all, err := pool(dirs, ".txt")
	if err != nil {
		return nil, err
	}
	c := compare.New([]*compare.Side{{Label: labels[0], Result: all[0], Shards: shardsOf}, {Label: labels[1], Result: all[1]}}, f.limits, f.units...)
	surveyed := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "head-survey.txt"))
		return err != nil
	})
	if len(surveyed) == 0 {
		return c, nil
	}
	if surveys, err := pool(surveyed, "-survey.txt"); err != nil {
		c.Warn(compare.NotSurveyed{Title: "the regressions", Why: err})
	} else {
		c.Explain(surveys[:]...)
	}
	return c, nil
}
