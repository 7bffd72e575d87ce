package survey

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/topology"
)

// What sharing costs depends on the host and its load, so these hold only what is collected. Package scaling tests the rest.

// onTwoCPUs gives a survey all of this host's, of which there must be that many.
func onTwoCPUs(t *testing.T, settings *Settings) {
	allowed := topology.Detect().Allowed
	if len(allowed) < 2 {
		t.Skip("needs two CPUs")
	}
	if _, err := perfevent.Sample(allowed, func() int { return 0 }); err != nil {
		t.Skip("sampling is refused here:", err)
	}
	settings.Machine = &topology.Host{Allowed: allowed}
}

func wantAccesses(t *testing.T, w *evidence.Workload, wanted ...string) {
	t.Helper()
	if w.Parallel == nil || w.Parallel.Memory == nil {
		t.Fatalf("there are no addresses: %+v", w.Gaps)
	}
	var seen []string
	for _, a := range w.Parallel.Memory.Accesses {
		if use, found := w.Program.UseIn(a.Stack); found && a.Writes {
			seen = append(seen, fmt.Sprintf("%s+%d at %d", a.Name, a.Offset, w.Program.Frames[use.Frame].Line))
		}
	}
	for _, want := range wanted {
		if !slices.Contains(seen, want) {
			t.Errorf("%s is not among %q", want, seen)
		}
	}
}

func TestABenchmarksSharedWordsAreNamedWithTheirOffsetsAndLines(t *testing.T) {
	options := benchmarksOf("testdata/shares", l1Size)
	options.benchmarks.TestFlags = append(options.benchmarks.TestFlags, "-cpu=2", "-count=1")
	onTwoCPUs(t, &options.Settings)
	result := mustRun(t, options)
	wantAccesses(t, result.Evidence.Workloads[0], "stats.hits+8 at 20", "stats.misses+16 at 21", "total.count+8 at 22", "stats.mu+0 at 30")
	for _, w := range workloads(t, string(result.Text)) {
		if len(w.Scaling) != 2 || w.Scaling[0].Speedup != 1 || w.Scaling[1].CPUs != 2 || w.HeldBy == "" {
			t.Errorf("got %+v, held by %q", w.Scaling, w.HeldBy)
		}
	}
}

func TestAProgramsThreadsAreFollowedAndARefusalKeepsItsScaling(t *testing.T) {
	c := commandOf(t, compiled(t, "testdata/shares.c", "-g", "-pthread"))
	onTwoCPUs(t, &c.Settings)
	c.Count, c.CPU = 1, "1"
	result, _, err := surveyOf(t, c)
	if err != nil {
		t.Fatal(err)
	}
	wantAccesses(t, result.Evidence.Workloads[0], "stats.misses+8 at 10", "guard+0 at 11")

	c.SampleRegisters = func([]int, time.Duration, uint64, func() int) ([]perfevent.Moment, error) {
		return nil, errors.New("it is forbidden")
	}
	_, w, err := surveyOf(t, c)
	if err != nil || len(w.Scaling) != 2 {
		t.Errorf("got %+v and %v", w.Scaling, err)
	}
	wantNote(t, w, "addresses could not be sampled.*it is forbidden")
}
