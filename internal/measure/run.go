package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/measure/team"
)

// Run measures the plan and prints what `go test -bench` would. If ctx ends,
// it closes the text as a partial run and returns ctx's error.
func Run(ctx context.Context, plan *Plan, out io.Writer) error {
	suffix := procsSuffix()
	workers := 0
	for _, c := range plan.Cases {
		workers = max(workers, len(c.Workers))
	}
	defer team.Reserve(workers)()

	s, err := Open(ctx, plan, out)
	if err != nil {
		return err
	}
	defer s.release() // the caller's Progress or writer may panic
	err = s.printHeader()
	for round := 0; round < s.Options.Count && err == nil; round++ {
		err = s.round(ctx, round, suffix)
	}
	return errors.Join(err, s.Close())
}

func procsSuffix() string {
	if procs := runtime.GOMAXPROCS(0); procs > 1 {
		return "-" + strconv.Itoa(procs)
	}
	return ""
}

func (s *Session) printHeader() error {
	_, err := fmt.Fprintf(s.out, "goos: %s\ngoarch: %s\npkg: github.com/ridgeline-go/ridgeline\ncpu: %s\n",
		runtime.GOOS, runtime.GOARCH, s.declared.Model)
	return err
}

func (s *Session) round(ctx context.Context, round int, suffix string) error {
	for i, c := range s.Cases {
		metrics := s.Sample(ctx, c, 1)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		line := fmt.Sprintf("Benchmark%-56s\t%8d", c.Name.String()+suffix, 1)
		for _, m := range metrics {
			line += fmt.Sprintf("\t%10.5g %s", m.Value, m.Unit)
		}
		if len(metrics) > 0 {
			if _, err := fmt.Fprintln(s.out, line); err != nil {
				return err
			}
		}
		if s.Options.Progress != nil {
			s.Options.Progress(round*len(s.Cases)+i+1, s.Options.Count*len(s.Cases))
		}
	}
	return s.EndRound()
}
