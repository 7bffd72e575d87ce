package main

import (
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
)

// detail is a command's --brief and --full.
type detail struct{ brief, full bool }

func addDetailFlags(cmd *cobra.Command) *detail {
	var d detail
	cmd.Flags().BoolVar(&d.brief, "brief", false, "print only the answer (the default on a terminal)")
	cmd.Flags().BoolVar(&d.full, "full", false, "print the answer and then every table (the default elsewhere)")
	cmd.MarkFlagsMutuallyExclusive("brief", "full")
	return &d
}

// screen keeps a script's tables whole, whatever COLUMNS says.
func (d *detail) screen(w io.Writer) document.Screen {
	s := document.Screen{Brief: d.brief || isTerminal(w) && !d.full}
	if isTerminal(w) {
		s.Width = terminalWidth(w)
		s.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && (s.Brief || isTerminal(w)) && s.Width == 0 {
		s.Width = columns
	}
	const narrowest = 30
	if s.Width != 0 {
		s.Width = max(s.Width, narrowest)
	}
	return s
}

// write gives a file no colour and no width.
func (d *detail) write(cmd *cobra.Command, out *output.Destination, doc *document.Document) error {
	out.Screen = document.Screen{Brief: d.brief}
	if output.IsStandard(out.Path) {
		out.Screen = d.screen(cmd.OutOrStdout())
	}
	return out.Write(cmd.OutOrStdout(), doc)
}
