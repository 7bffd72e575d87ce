package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/atomicfile"
)

// output is a command's --format and -o.
type output[T any] struct {
	writers map[string]func(io.Writer, T) error
	format  string
	path    string
}

func newOutput[T any](cmd *cobra.Command, writers map[string]func(io.Writer, T) error) *output[T] {
	o := &output[T]{writers: writers}
	cmd.Flags().StringVar(&o.format, "format", "", "`format`: "+o.choices()+" (default text, or as -o's extension says)")
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "write to `FILE`")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(slices.Sorted(maps.Keys(writers)), cobra.ShellCompDirectiveNoFileComp))
	return o
}

func (o *output[T]) choices() string { return strings.Join(slices.Sorted(maps.Keys(o.writers)), ", ") }

// check refuses a bad format or folder, or a file that is among inputs, before any work is done.
func (o *output[T]) check(inputs ...string) error {
	if o.format == "" {
		o.format = strings.Replace(strings.TrimPrefix(filepath.Ext(o.path), "."), "md", "markdown", 1)
		if o.writers[o.format] == nil {
			o.format = "text"
		}
	}
	if o.writers[o.format] == nil {
		return fmt.Errorf("unknown format %q: choose from %s", o.format, o.choices())
	}
	return checkWritable(o.path, inputs...)
}

func checkWritable(path string, inputs ...string) error {
	if path == "" || path == "-" {
		return nil
	}
	existing, err := os.Stat(path)
	if err != nil {
		return atomicfile.Probe(filepath.Dir(path))
	}
	if existing.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("the output would overwrite the input %s", input)
		}
	}
	return nil
}

func (o *output[T]) write(standard io.Writer, value T) error {
	return writeTo(standard, o.path, func(w io.Writer) error { return o.writers[o.format](w, value) })
}

func writeTo(standard io.Writer, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(standard)
	}
	return atomicfile.Write(path, write)
}

// progress returns a function that draws a bar on a terminal, and nothing elsewhere.
func progress(w io.Writer, description string) (update func(done, total int), finish func()) {
	if !isTerminal(w) {
		return func(int, int) {}, func() {}
	}
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(description),
		progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
	// A bar that cannot be drawn is no reason to stop measuring.
	return func(done, total int) {
		bar.ChangeMax(total)
		_ = bar.Set(done)
	}, func() { _ = bar.Finish() }
}

// statusLine returns a function that shows a spinner and a message on a terminal, and nothing elsewhere.
func statusLine(w io.Writer) (update func(message string), finish func()) {
	if !isTerminal(w) {
		return func(string) {}, func() {}
	}
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(w), progressbar.OptionClearOnFinish(), progressbar.OptionSpinnerType(9),
		progressbar.OptionSetSpinnerChangeInterval(time.Second), progressbar.OptionSetElapsedTime(true))
	return func(message string) { bar.Describe(render.Printable(message)) }, func() { _ = bar.Finish() }
}

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
