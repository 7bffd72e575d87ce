// Package collect runs a benchmark or a command for a survey, and records what it sees as evidence. It judges nothing.
//
// The times come from the runner. A profile is taken only while the benchmark's timer runs,
// and counts come from runs under callgrind. The caller takes those steps in turn, and gives each its time.
package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// DefaultMaxTime is how long one survey may take.
const DefaultMaxTime = 2 * time.Minute

const (
	// defaultProfileTime gives 500 samples on a kernel that ticks 250 times a second.
	defaultProfileTime = 2 * time.Second
	// briefProfileTime gives more than that, where they come over 1,000 times a second.
	briefProfileTime = 800 * time.Millisecond
)

// Settings is what any survey needs. Each may be zero but Progress.
type Settings struct {
	// Machine has the caches to simulate, and is this host by default. Caches overrides their sizes.
	Machine *topology.Host
	Caches  map[roofline.Level]int64
	// Own adds packages to those that count as the user's code.
	Own []gotest.Pattern
	// ProfileTime is the most CPU time of a benchmark's profile.
	ProfileTime time.Duration
	MaxTime     time.Duration
	// SampleRegisters is [perfevent.SampleRegisters] by default.
	SampleRegisters RegisterSampler
	// Progress is told of each step as it starts.
	Progress func(message string)
}

// Collector holds what the surveys of one command share.
type Collector struct {
	Settings
	scratch *process.Scratch
	caches  []callgrind.Cache
}

// New refuses caches that cannot be simulated.
func New(scratch *process.Scratch, settings Settings) (*Collector, error) {
	if settings.Machine == nil {
		settings.Machine = topology.Detect()
	}
	if settings.SampleRegisters == nil {
		settings.SampleRegisters = perfevent.SampleRegisters
	}
	settings.MaxTime = cmp.Or(settings.MaxTime, DefaultMaxTime)
	settings.ProfileTime = cmp.Or(settings.ProfileTime, defaultProfileTime)
	caches, err := callgrind.CachesOf(settings.Machine, settings.Caches)
	return &Collector{settings, scratch, caches}, err
}

// errInterrupted is the reason for the steps that an interrupt cut off.
var errInterrupted = errors.New("it was interrupted")

// whyEnded names the limit in the place of an error that the end of a context caused.
func (c *Collector) whyEnded(ctx context.Context, err error) error {
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the --max-time of %v ran out", c.MaxTime)
	case err != nil && ctx.Err() != nil:
		return errInterrupted
	}
	return err
}

// timeLeft returns that until a context's deadline, or MaxTime.
func (c *Collector) timeLeft(ctx context.Context) time.Duration {
	if deadline, has := ctx.Deadline(); has {
		return max(0, time.Until(deadline))
	}
	return c.MaxTime
}

// fail records that a step was begun and gave nothing. With a nil error it only takes back an earlier gap.
func fail(w *evidence.Workload, step evidence.Step, err error) { setGap(w, step, err, true) }

// NoteIfCut records that a step which is not the collector's own has been cut off by the end of its context.
func (c *Collector) NoteIfCut(ctx context.Context, w *evidence.Workload, step evidence.Step) error {
	err := c.whyEnded(ctx, ctx.Err())
	fail(w, step, err)
	return err
}

// leaveOut records why a step was not begun.
func leaveOut(w *evidence.Workload, step evidence.Step, why error) { setGap(w, step, why, false) }

func setGap(w *evidence.Workload, step evidence.Step, why error, failed bool) {
	w.Gaps = slices.DeleteFunc(w.Gaps, func(g evidence.Gap) bool { return g.Step == step })
	if why != nil {
		// The later lines quote what the user's code printed.
		reason, _, _ := strings.Cut(why.Error(), "\n")
		w.Gaps = append(w.Gaps, evidence.Gap{Step: step, Reason: redact.Text(strings.TrimSuffix(reason, ":")), Failed: failed})
	}
}
