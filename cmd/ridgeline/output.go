package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
)

// addOutputFlags defines --format and -o.
func addOutputFlags(cmd *cobra.Command) *output.Destination {
	var d output.Destination
	formats := output.FormatNames()
	cmd.Flags().StringVar(&d.Format, "format", "",
		"`format`: "+strings.Join(formats, ", ")+" (default text, or as -o's extension says)")
	cmd.Flags().StringVarP(&d.Path, "output", "o", "", "write to `FILE`")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return &d
}

// say prints a message that may quote the user's files.
func say(w io.Writer, message string) {
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintln(w, document.Printable(line))
	}
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", document.Printable(warning))
	}
}
