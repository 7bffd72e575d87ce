package gate

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func TestTheLikeliestRegressionIsShownBeforeTheTimeEnds(t *testing.T) {
	t.Parallel()
	side := func(cost int) map[string]string {
		const setUp = "\nvar Kept []byte\n\nfunc init() { Kept = make([]byte, %d) }\n"
		return map[string]string{
			"a/a_test.go": costing(map[string]int{"Doubtful": 100}) + fmt.Sprintf(setUp, cost),
			"z/z_test.go": costing(map[string]int{"Edited": cost}),
		}
	}
	options := optionsFor(newRepository(t, side(100), side(200)))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options.Packages, options.Progress = []string{"./..."}, func(message string) {
		if strings.HasPrefix(message, "round 1: m/a") {
			stop()
		}
	}
	result, err := Run(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	result.RunGate(compare.GateOptions{})
	if got := fmt.Sprint(result.Gate.Status, " ", result.Unjudged[0].Title); got != "fail m/a.Doubtful" {
		t.Errorf("got %s: %+v", got, result.Gate)
	}
}

func TestWhatAnUnchangedBenchmarkLeavesIsThere(t *testing.T) {
	t.Parallel()
	const source = `package m
import ("os"; "testing")
var size = 1.0
func BenchmarkRegisters(b *testing.B) { for range b.N { Register() } }
func BenchmarkLooksUp(b *testing.B) { b.ReportMetric(float64(1+min(Registered(), 50)*%[1]d), "ns/op") }
func BenchmarkFills(b *testing.B) { size = 10; b.ReportMetric(5, "ns/op") }
func BenchmarkSetsUp(b *testing.B) { os.Setenv("READY", "yes") }
func BenchmarkReads(b *testing.B) { b.ReportMetric(size*%[1]d, "ns/op") }
func BenchmarkNeeds(b *testing.B) {
	if os.Getenv("READY") == "" { b.Fatal("not ready") }
	b.ReportMetric(%[1]d, "ns/op")
}`
	const library = "package m\nvar count int\nfunc Register() { count++ }\nfunc Registered() int { return count }\n"
	options := optionsFor(newRepository(t, map[string]string{"m.go": library, "m_test.go": fmt.Sprintf(source, 100)}, map[string]string{"m_test.go": fmt.Sprintf(source, 150)}))
	expectAll(t, summary(t, options), "The gate fails", "Reads went from 1000 to 1500", "Needs went from 100 to 150", "LooksUp went from 5")
}

func TestAllocationsAloneAreNotTimed(t *testing.T) {
	t.Parallel()
	const source = `package m
import ("testing"; "time")
var kept []byte
func allocate(n int) { for range n { kept = make([]byte, 64) } }
func BenchmarkMore(b *testing.B) { for b.Loop() { allocate(%d) } }
func BenchmarkSlow(b *testing.B) {
	allocate(100 * %[1]d) // only its set-up differs
	for range b.N { allocate(1); time.Sleep(12 * time.Millisecond) }
}`
	options := optionsFor(newRepository(t, map[string]string{"m_test.go": fmt.Sprintf(source, 1)}, map[string]string{"m_test.go": fmt.Sprintf(source, 2)}))
	options.TestFlags, options.Rules = nil, []record.Rule{{Kind: record.UnitRule, Text: record.AllocsUnit}}
	result, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if regressed := result.Regressed(); len(regressed) != 1 || regressed[0].Name != "More" || strings.Contains(string(result.Texts[1]), record.TimeUnit) {
		t.Errorf("%d regressions in:\n%s%s", len(regressed), result.Texts[0], result.Texts[1])
	}
}
