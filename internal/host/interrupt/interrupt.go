// Package interrupt turns the signals that ask a program to end into the end of a context.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Context ends at the first SIGINT, SIGTERM or SIGHUP. A second Ctrl-C ends the program.
// The others stay caught until stop, since a closing terminal and a process manager often send theirs twice.
func Context(parent context.Context) (ctx context.Context, stop func()) {
	ctx, stopOthers := notify(parent, syscall.SIGTERM)
	ctx, stopHangUp := notify(ctx, syscall.SIGHUP)
	ctx, stopInterrupt := signal.NotifyContext(ctx, os.Interrupt)
	context.AfterFunc(ctx, stopInterrupt)
	return ctx, func() {
		stopInterrupt()
		stopHangUp()
		stopOthers()
	}
}

// notify leaves a signal ignored that was so at the start, as under nohup.
func notify(parent context.Context, s os.Signal) (context.Context, context.CancelFunc) {
	if signal.Ignored(s) {
		return context.WithCancel(parent)
	}
	return signal.NotifyContext(parent, s)
}
