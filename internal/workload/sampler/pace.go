package sampler

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

// LinkAll readies a round's binaries, several at a time. Nothing is sampled meanwhile.
func LinkAll(ctx context.Context, subjects []*Subject, round int) error {
	var linking sync.WaitGroup
	places, errs := make(chan struct{}, runtime.GOMAXPROCS(0)), make([]error, len(subjects))
	for i, s := range subjects {
		places <- struct{}{}
		linking.Go(func() {
			errs[i] = s.Link(ctx, round)
			<-places
		})
	}
	linking.Wait()
	return errors.Join(errs...)
}

// OutOfTime tells a deadline from a failure or an interruption.
func OutOfTime(ctx context.Context) bool { return errors.Is(ctx.Err(), context.DeadlineExceeded) }

// Left words how long some more rounds will take at the last one's pace, within ctx's deadline.
func Left(ctx context.Context, lastRound time.Duration, least, most int) string {
	if lastRound == 0 {
		return ""
	}
	takes := func(rounds int) time.Duration {
		d := time.Duration(max(1, rounds)) * lastRound
		if deadline, limited := ctx.Deadline(); limited {
			d = min(d, time.Until(deadline))
		}
		return d.Round(time.Second)
	}
	if takes(least) == takes(most) {
		return "; about " + takes(most).String() + " left"
	}
	return "; " + takes(least).String() + " to " + takes(most).String() + " left"
}
