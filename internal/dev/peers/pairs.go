package main

import (
	"context"
	"fmt"
	"math"
	"os"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ridgeline-go/ridgeline/internal/measure"
)

// match is one of our cases against a peer's way of doing the same.
type match struct {
	c *measure.Case
	// peer returns its rate. expected is ours, from which it may work out how long to run.
	peer         func(ctx context.Context, expected float64) (float64, error)
	ours, theirs []float64
}

// play takes the pairs in rounds. Ours is the mean of a sample just before the
// peer's and one just after, so that a drift of the host favours neither.
func play(ctx context.Context, s *measure.Session, matches []*match) error {
	for round := range s.Options.Count {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, s.Options.Count)
		for _, m := range matches {
			before := s.Sample(ctx, m.c, 1)[0].Value
			theirs, err := m.peer(ctx, before)
			if err != nil {
				return err
			}
			after := s.Sample(ctx, m.c, 1)[0].Value
			m.ours, m.theirs = append(m.ours, math.Sqrt(before*after)), append(m.theirs, theirs)
		}
	}
	return nil
}

// mean is geometric, so that the mean of the ratios is the ratio of the means.
func mean(rates []float64) float64 { return stat.GeometricMean(rates, nil) }

// ratio writes the mean of a over b, and its 95% interval from the pairs.
func ratio(a, b []float64) string {
	logs := make([]float64, len(a))
	for i := range a {
		logs[i] = math.Log(a[i] / b[i])
	}
	n := float64(len(logs))
	centre, deviation := stat.MeanStdDev(logs, nil)
	reach := distuv.StudentsT{Sigma: deviation / math.Sqrt(n), Nu: n - 1}.Quantile(0.975)
	return fmt.Sprintf("%.2f | %.2f to %.2f", math.Exp(centre), math.Exp(centre-reach), math.Exp(centre+reach))
}
