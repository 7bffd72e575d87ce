package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// progress returns a function that draws a bar on a terminal, and nothing elsewhere.
func progress(w io.Writer, description string) (update func(done, total int), finish func()) {
	if !isTerminal(w) {
		return func(int, int) {}, func() {}
	}
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(description),
		progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetRenderBlankState(true))
	// A bar that cannot be drawn is no reason to stop measuring.
	return func(done, total int) {
		bar.ChangeMax(total)
		_ = bar.Set(done)
	}, func() { _ = bar.Finish() }
}

// statusLine returns a function that shows a spinner and a message on a terminal. Elsewhere, as in
// a CI log, it prints the first message as a line, and then one every few seconds.
func statusLine(w io.Writer) (update func(message string), finish func()) {
	if !isTerminal(w) {
		const every = 5 * time.Second
		var last time.Time
		return func(message string) {
			if time.Since(last) >= every {
				last = time.Now()
				say(w, message)
			}
		}, func() {}
	}
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(w),
		progressbar.OptionClearOnFinish(), progressbar.OptionSpinnerType(9),
		progressbar.OptionSetSpinnerChangeInterval(time.Second), progressbar.OptionSetElapsedTime(true))
	return func(message string) { bar.Describe(document.Printable(message)) }, func() { _ = bar.Finish() }
}

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
