// Package stat runs a command and counts what it does.
package stat

import (
	"io"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
)

// Options says what to run and what to count.
type Options struct {
	Command  []string
	Groups   []perfevent.Group
	PerCore  bool
	Tree     bool
	Interval time.Duration // 0 for no time series

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// The steps of a time series.
const (
	LeastInterval = 10 * time.Millisecond // under this, reading the counters would weigh on the command
	ChartInterval = 100 * time.Millisecond
)
