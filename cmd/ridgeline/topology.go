package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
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
	cmd.Flags().StringVar(&sysroot, "sysroot", "",
		"describe the Linux machine whose sys and proc are copied into `DIR`")
	out := addOutputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := out.Check(output.Guard{}); err != nil {
			return err
		}
		host, err := hostAt(sysroot)
		if err != nil {
			return err
		}
		warn(cmd, host.Warnings)
		described := profile.Host{
			Run:      record.Run{Processor: host.Model, Features: host.Features},
			Topology: measure.Summarize(host),
		}
		return (&detail{full: true}).write(cmd, out, render.Topology(described))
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
