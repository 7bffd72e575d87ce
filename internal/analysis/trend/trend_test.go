package trend_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/trend"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func history(t testing.TB, runs int, text func(run int) string) *trend.Trend {
	var sides []*compare.Side
	for run := range runs {
		sides = append(sides,
			&compare.Side{Label: fmt.Sprint(run), Result: synthetic.Analyse(t, []byte(text(run)+"PASS\n"))})
	}
	found, err := trend.New(sides, true, nil)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// noisy gives one benchmark's level a noise of 0.7%, and now and then a spike.
func noisy(seed uint64, level func(run int) float64) func(int) string {
	random := rand.New(rand.NewPCG(seed, 1))
	return func(run int) string {
		value := level(run) * (1 + 0.007*random.NormFloat64())
		if run%17 == 9 {
			value *= 1.2
		}
		return fmt.Sprintf("BenchmarkA 1 %v ns/op\n", value)
	}
}

func stepAt(first int, factor float64) func(int) float64 {
	return func(run int) float64 {
		if run >= first {
			return 100 * factor
		}
		return 100
	}
}

func TestStepsAndDriftsAreToldApart(t *testing.T) {
	const runs, trials = 60, 40
	rising := func(run int) float64 { return 100 + float64(run)/4 }
	for name, c := range map[string]struct {
		level  func(int) float64
		steps  []int
		drifts int
	}{
		"noise":               {stepAt(0, 1), nil, 0},
		"a step":              {stepAt(20, 1.05), []int{20}, 0},
		"a step near the end": {stepAt(runs-2, 1.1), []int{runs - 2}, 0},
		"a revert":            {func(run int) float64 { return stepAt(15, 1.1)(run) * stepAt(35, 1/1.1)(run) }, []int{15, 35}, 0},
		"a drift":             {rising, nil, 1},
		"a drift that begins": {func(run int) float64 { return rising(2 * max(0, run-30)) }, nil, 1},
		"a step, then a drift": {
			func(run int) float64 { return stepAt(20, 0.8)(run) * rising(max(0, run-20)) }, []int{20}, 1,
		},
	} {
		right := 0
		for seed := range uint64(trials) {
			s := history(t, runs, noisy(seed, c.level)).Series[0]
			if len(s.Drifts) == c.drifts && slices.EqualFunc(s.Steps, c.steps,
				func(step trend.Step, at int) bool { return max(step.Side-at, at-step.Side) <= 1 }) {
				right++
			}
		}
		if right < trials*19/20 {
			t.Errorf("%s: right in %d of %d histories", name, right, trials)
		}
	}
}

func TestAStepWithANewHostIsMarked(t *testing.T) {
	series := history(t, 30, func(run int) string {
		return fmt.Sprintf("cpu: model %d\nBenchmarkA 1 %d ns/op\n", run/20, 100+10*(run/10))
	}).Series[0]
	if got := fmt.Sprint(series.Steps[0].Side, series.Steps[0].Host,
		series.Steps[1].Side, series.Steps[1].Host); got != "10 [] 20 [processor]" {
		t.Errorf("got %s", got)
	}
}

func TestTheUnitsThatAreFollowed(t *testing.T) {
	var got []string
	for _, s := range history(t, 10, func(run int) string {
		if run == 2 {
			return "BenchmarkB 1 5 ns/op\n"
		}
		return fmt.Sprintf("BenchmarkA 1 9 ns/op 3 MB/s 27 quiet-cycles/op 1 quiet-share 0 B/op %d allocs/op\n", run/6)
	}).Series {
		got = append(got, fmt.Sprint(s.Name, " ", s.Unit, " ", len(s.Points), " ", s.Steps))
	}
	if want := "A quiet-cycles/op 9 []; A allocs/op 9 [{6 0 1 []}]; B ns/op 1 []"; strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestAStepThatEndsTheQuietFiguresShowsInTheTime(t *testing.T) {
	all := history(t, 40, func(run int) string {
		if run >= 37 {
			return "BenchmarkA 1 5000 ns/op\n"
		}
		return "BenchmarkA 1 100 ns/op 300 quiet-cycles/op\n"
	})
	if steps := all.Series[0].Steps; len(steps) != 1 || steps[0].Side != 37 {
		t.Errorf("%s has the steps %v", all.Series[0].Unit, steps)
	}
}

func TestAnyValuesGiveFiniteFits(t *testing.T) {
	testenv.Check(t, func(r *rapid.T) {
		values := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1e90, 1e90), rapid.Just(0.0), rapid.Just(1.0)),
			1, 25).Draw(r, "values")
		all := history(t, len(values),
			func(run int) string { return fmt.Sprintf("BenchmarkA 1 1 ns/op %v B/op\n", values[run]) })
		for _, s := range all.Series {
			for _, fitted := range s.Fitted {
				if math.IsNaN(fitted) || math.IsInf(fitted, 0) {
					r.Fatalf("the fit is %v", fitted)
				}
			}
		}
	})
}

func TestRunsThatFallIntoTwoGroupsAreNoSteps(t *testing.T) {
	const runs, trials = 60, 40
	wrong := 0
	for seed := range uint64(trials) {
		random := rand.New(rand.NewPCG(seed, 2))
		level := func(int) float64 { return []float64{100, 100, 100, 110}[random.IntN(4)] }
		wrong += min(1, len(history(t, runs, noisy(seed, level)).Series[0].Steps))
	}
	if wrong > trials/20 {
		t.Errorf("%d of %d histories have a step", wrong, trials)
	}
}

func TestALongHistoryHasItsStepsAtTheirRuns(t *testing.T) {
	const runs = 3000
	want := []int{5, 1237, 1241, 2111, runs - 2}
	level := func(run int) float64 {
		passed, _ := slices.BinarySearch(want, run+1)
		return 100 * math.Pow(1.1, float64(passed%2))
	}
	for seed := range uint64(3) {
		s := history(t, runs, noisy(seed, level)).Series[0]
		var got []int
		for _, step := range s.Steps {
			got = append(got, step.Side)
		}
		if !slices.Equal(got, want) || len(s.Drifts) > 0 {
			t.Errorf("seed %d: steps at %v, and drifts %v", seed, got, s.Drifts)
		}
	}
	drifting := history(t, runs, noisy(1, func(run int) float64 { return 100 + 0.01*float64(max(0, run-1111)) })).Series[0]
	if len(drifting.Steps) > 0 || len(drifting.Drifts) != 1 {
		t.Errorf("a drift gives steps %v and drifts %v", drifting.Steps, drifting.Drifts)
	}
}

func TestAPlainLineNamesARunsCommit(t *testing.T) {
	for _, text := range []string{"commit: abc123f\ngoos: linux\npkg: m\n", "goos: linux\ncommit: abc123f\npkg: m\n"} {
		if got := history(t, 1, func(int) string { return text + "BenchmarkA 1 5 ns/op\n" }).Sides[0].Commit(); got != "abc123f" {
			t.Errorf("got %q from %q", got, text)
		}
	}
}
