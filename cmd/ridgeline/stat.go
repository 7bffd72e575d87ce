package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/perfstat"
	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/pmu/stat"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
)

func statCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stat [flags] {-- CMD... | --from FILE}",
		Short: "Run a command, and say where its pipeline slots went",
		Long: "Run a command and count what it does, or analyse saved `perf stat` output.\n" +
			"The command keeps its streams, signals and exit status; the summary goes to standard error.",
		Example: `  ridgeline stat -- gzip -9 -k big.txt
  ridgeline stat --topdown2 --interval 100ms --chart slots.svg -- ./server.test -test.bench=.
  ridgeline stat --from perf.txt`,
	}
	out := addOutputFlags(cmd)
	var options stat.Options
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	groups := addGroupFlags(cmd)
	flags.BoolVar(&options.PerCore, "per-core", false, "count each CPU apart too")
	flags.BoolVar(&options.Tree, "tree", false, "show the process tree with each process's time")
	flags.DurationVar(&options.Interval, "interval", 0, "take a time series in steps of `D`")
	from := flags.String("from", "", "analyse the saved output of perf stat in `FILE`")
	chartPath := flags.String("chart", "", "draw the shares and the rates over time into `FILE`, .svg or .png")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		guard := output.Guard{Uses: []string{*from}, Command: args}
		switch err := cmp.Or(output.CheckChart(*chartPath), out.Check(guard, output.Target{Path: *chartPath})); {
		case err != nil:
			return err
		case (*from == "") == (len(args) == 0):
			return errors.New("give either a command after --, or --from FILE")
		case flags.Changed("interval") && options.Interval < stat.LeastInterval:
			return fmt.Errorf("--interval must be %v or more", stat.LeastInterval)
		case *chartPath != "":
			options.Interval = cmp.Or(options.Interval, stat.ChartInterval)
		}
		options.Command, options.Groups = args, groups()
		runs, status, err := countOrRead(cmd, options, *from)
		if err != nil {
			return err
		}
		summary := cmd.OutOrStdout()
		if *from == "" && out.Path != output.Standard {
			summary = cmd.ErrOrStderr()
		}
		doc := render.Stat(runs)
		if err := errors.Join(out.Write(summary, doc), output.Chart(*chartPath, doc)); err != nil || status == 0 {
			return err
		}
		return exitStatus(status)
	}
	return cmd
}

func countOrRead(cmd *cobra.Command, options stat.Options, from string) (runs []*topdown.Run, status int, err error) {
	if from == "" {
		options.Stdin, options.Stdout, options.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
		run, status, err := stat.Run(options)
		return []*topdown.Run{run}, status, err
	}
	err = input.Open(from, cmd.InOrStdin(), func(name string, r io.Reader) error {
		runs, err = perfstat.Read(r)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
	return runs, 0, err
}

// addGroupFlags returns a function that lists the groups whose flags are set.
func addGroupFlags(cmd *cobra.Command) func() []perfevent.Group {
	all := []struct {
		group perfevent.Group
		usage string
	}{
		{perfevent.Software, "task clock, faults, switches and migrations"}, {perfevent.IPC, "cycles and instructions"},
		{perfevent.Branch, "branches and mispredicts"}, {perfevent.DCache, "the L1 data cache"},
		{perfevent.ICache, "the L1 instruction cache"},
		{perfevent.Cache2, "the L2 cache"}, {perfevent.Cache3, "the L3 cache"},
		{perfevent.OpCache, "the cache of decoded operations"},
		{perfevent.TLB, "misses of every TLB level"}, {perfevent.Memory, "DRAM traffic"},
		{perfevent.Float, "floating-point operations by width"},
		{perfevent.TopDown, "slots: retiring, frontend, backend and bad speculation"},
		{perfevent.TopDown2, "slots to the second level, and SMT contention"},
	}
	set := make([]bool, len(all))
	for i, g := range all {
		cmd.Flags().BoolVar(&set[i], string(g.group), false, "count "+g.usage)
	}
	return func() (groups []perfevent.Group) {
		for i, g := range all {
			if set[i] {
				groups = append(groups, g.group)
			}
		}
		return groups
	}
}
