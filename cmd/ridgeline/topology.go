package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/topology"
)

func topologyCommand() *cobra.Command {
	var sysroot string
	cmd := &cobra.Command{
		Use:     "topology",
		Short:   "Describe this host's cores and caches",
		Example: "  ridgeline topology\n  ridgeline topology --sysroot snapshot --format json",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&sysroot, "sysroot", "", "describe the Linux machine whose sys and proc are copied into `DIR`")
	out := newOutput(cmd, map[string]func(io.Writer, *report.Profile) error{
		"text": func(w io.Writer, p *report.Profile) error { return render.TextTables(w, render.HostTables(p)...) },
		"json": func(w io.Writer, p *report.Profile) error { return render.JSON(w, p.Topology) },
	})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := out.check(); err != nil {
			return err
		}
		host, err := hostAt(sysroot)
		if err != nil {
			return err
		}
		warn(cmd, host.Warnings)
		// By way of the text, so that this shows exactly what a profile would.
		var text bytes.Buffer
		if err := (record.Line{Topology: measure.Summarize(host)}).Write(&text); err != nil {
			return err
		}
		profile := &report.Profile{Metadata: report.Metadata{Processor: host.Model, Features: host.Features}}
		if profile.Topology, err = report.ReadTopology(&text); err != nil {
			return err
		}
		return out.write(cmd.OutOrStdout(), profile)
	}
	return cmd
}

func hostAt(sysroot string) (*topology.Host, error) {
	if sysroot == "" {
		return topology.Detect(), nil
	}
	if _, err := os.ReadDir(sysroot); err != nil {
		return nil, err
	}
	host, err := topology.FromFS(os.DirFS(sysroot))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sysroot, err)
	}
	return host, nil
}
