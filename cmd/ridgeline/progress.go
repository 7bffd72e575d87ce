package main

import (
	"cmp"
	"io"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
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
		log := &statusLog{w: w}
		return log.update, log.finish
	}
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(w),
		progressbar.OptionClearOnFinish(), progressbar.OptionSpinnerType(9),
		progressbar.OptionSetSpinnerChangeInterval(time.Second), progressbar.OptionSetElapsedTime(true))
	// A line that wraps cannot be drawn over.
	const usual, spinnerAndTime = 80, 14
	return func(message string) {
		bar.Describe(ansi.Truncate(document.Printable(message), max(1, cmp.Or(terminalWidth(w), usual)-spinnerAndTime), "…"))
	}, func() { _ = bar.Finish() }
}

// statusLog holds a message back until its line is due, so that the last line always says what is going on.
type statusLog struct {
	w       io.Writer
	mu      sync.Mutex
	pending string
	timer   *time.Timer // nil while a line is due
}

func (l *statusLog) update(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending = message; l.timer == nil {
		l.print()
	}
}

func (l *statusLog) print() {
	const every = 5 * time.Second
	if l.timer = nil; l.pending == "" {
		return
	}
	say(l.w, l.pending)
	l.pending, l.timer = "", time.AfterFunc(every, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.print()
	})
}

func (l *statusLog) finish() { l.update("") }

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalWidth returns 0 for what is no terminal, or one of unknown size.
func terminalWidth(w io.Writer) (columns int) {
	if file, isFile := w.(*os.File); isFile {
		columns, _, _ = term.GetSize(int(file.Fd()))
	}
	return columns
}
