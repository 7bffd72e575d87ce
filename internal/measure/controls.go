package measure

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// Controls is a few cases that show whether the host moved while other benchmarks ran.
type Controls struct {
	out     io.Writer
	session *Session
	suffix  string
	problem error
}

// NewControls takes nothing until its first round.
func NewControls(out io.Writer) *Controls { return &Controls{out: out} }

// Round prints a sample of each. A problem ends the controls, and is left for Close to tell.
func (c *Controls) Round(ctx context.Context) {
	// A round is short, and one that was cut off would mark the whole text as partial.
	ctx = context.WithoutCancel(ctx)
	if c.session == nil && c.problem == nil {
		c.problem = c.open(ctx)
	}
	if c.problem == nil {
		c.problem = c.session.round(ctx, 0, c.suffix)
	}
}

func (c *Controls) open(ctx context.Context) error {
	plan, err := PlanHere(ctx, Options{
		Bench: "Clock|Compute/float64|Latency/RAM|Memory/(L1|L2|RAM)//read", Policies: []roofline.Policy{roofline.Single},
		Quick: true, Count: 1, SampleTime: 5 * time.Millisecond,
	})
	if err != nil {
		return err
	}
	plan.incidental, c.suffix = true, procsSuffix()
	if c.session, err = Open(ctx, plan, c.out); err != nil {
		return err
	}
	return c.session.printHeader()
}

// Close ends the text.
func (c *Controls) Close() error {
	if c.session == nil {
		return c.problem
	}
	c.session.Options.Count = c.session.rounds
	c.session.noise = noise{} // the other load was the benchmarks
	return errors.Join(c.problem, c.session.Close())
}
