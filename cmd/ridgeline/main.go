// Ridgeline measures what a processor delivers, and reports saved benchmark
// output as a profile and a roofline. Run `ridgeline help` for its commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
)

func main() { os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// exitStatus ends the program with that status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const cannotAnswer = 2

func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "ridgeline",
		Short:         "Measure what this processor delivers, and how close your code comes",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(runCommand(), reportCommand(), topologyCommand(), benchCommand(), compareCommand(),
		surveyCommand(), entitleCommand(), statCommand(), versionCommand())
	wrapHelp(root)
	root.SetVersionTemplate("ridgeline {{.Version}}\n")
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun `%s --help` for the options", err, cmd.CommandPath())
	})
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	say(stderr, "ridgeline: "+err.Error())
	return cannotAnswer
}

// wrapHelp fits the descriptions of commands and flags to a narrow terminal. Examples stay whole, so that they can be pasted.
func wrapHelp(root *cobra.Command) {
	const columns = 80
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", fmt.Sprint(".FlagUsagesWrapped ", columns)))
	for _, cmd := range root.Commands() {
		cmd.Long = ansi.Wordwrap(strings.ReplaceAll(cmd.Long, "\n", " "), columns, "")
	}
}
