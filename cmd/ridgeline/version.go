package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/published"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and those of the formats",
		Example: "  ridgeline version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "ridgeline", version())
			return err
		},
	}
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s, text format %d, profile schema %d",
		release, runtime.Version(), runtime.GOOS, runtime.GOARCH, record.Version, published.SchemaVersion)
}
