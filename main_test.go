package ridgeline_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// driver is set once by TestMain: testing gives benchmarks no other way to receive it.
var driver struct { //nolint:gochecknoglobals // see above
	ctx     context.Context
	session *measure.Session
}

// runFamily runs a family's planned cases as sub-benchmarks. One iteration is
// one whole sample, so testing needs no ramp-up.
func runFamily(b *testing.B, family record.Family) {
	ran := false
	for _, c := range driver.session.Cases {
		if c.Name.Family != family || driver.ctx.Err() != nil {
			continue
		}
		ran = true
		b.Run(c.Name.Sub(), func(b *testing.B) {
			metrics := driver.session.Sample(driver.ctx, c, b.N)
			if len(metrics) == 0 {
				b.SkipNow()
			}
			for _, m := range metrics {
				b.ReportMetric(m.Value, string(m.Unit))
			}
			b.ReportMetric(0, "ns/op")
		})
	}
	if !ran {
		b.SkipNow() // or testing would time this empty function and print it as a result
	}
}

func TestMain(m *testing.M) {
	var options measure.Options
	options.AddFlags(flag.CommandLine, "ridgeline.")
	flag.Parse()
	if options.Bench = testFlag("bench"); options.Bench == "" || options.Bench == "^$" || testFlag("list") != "" {
		os.Exit(m.Run())
	}
	status, err := runRounds(m, options)
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; the samples so far report as a partial profile")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ridgeline:", err)
		status = 2
	}
	os.Exit(status)
}

func testFlag(name string) string { return flag.Lookup("test." + name).Value.String() }

// runRounds calls m.Run once per round, since -count would repeat each case
// back to back and a noisy second would spoil all its samples.
func runRounds(m *testing.M, options measure.Options) (status int, err error) {
	fixedIterations := false
	flag.Visit(func(f *flag.Flag) {
		switch f.Name {
		case "test.count":
			options.Count, _ = strconv.Atoi(f.Value.String()) // testing has checked it
			err = options.RefuseZeros(true, false)
		case "test.benchtime":
			var notDuration error
			options.SampleTime, notDuration = time.ParseDuration(f.Value.String())
			fixedIterations = notDuration != nil
		}
	})
	if err != nil {
		return 0, err
	}
	if options.Count == 0 && !options.Quick {
		options.Count = 1 // as for any benchmark
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	plan, err := measure.PlanHere(ctx, options)
	if err != nil {
		return 0, err
	}
	if options.Deep {
		fmt.Fprintln(os.Stderr, plan.Forecast())
	}
	session, err := measure.Open(ctx, plan, os.Stdout)
	if err != nil {
		return 0, err
	}
	driver.ctx, driver.session = ctx, session
	err = flag.Set("test.count", "1")
	if !fixedIterations {
		err = errors.Join(err, flag.Set("test.benchtime", "1x"))
	}
	for round := 0; round < plan.Options.Count && status == 0 && err == nil; round++ {
		status = m.Run()
		if err = ctx.Err(); err == nil && status == 0 {
			// Each call of Run adds the flag's CPUs to those that it has, or else finds them in place.
			err = errors.Join(session.EndRound(), flag.Set("test.run", "^$"), flag.Set("test.cpu", ""))
		}
	}
	return status, errors.Join(err, session.Close())
}
