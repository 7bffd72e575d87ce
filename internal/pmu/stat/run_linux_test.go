package stat

import (
	"bytes"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/input/perfstat"
	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

func valueOf(r *topdown.Reading, event topdown.Event) float64 {
	for _, c := range r.Counts {
		if c.Event == event && c.Value != nil {
			return *c.Value
		}
	}
	return math.NaN()
}

func mustRun(t testing.TB, options Options) *topdown.Run {
	t.Helper()
	run, status, err := Run(options)
	if err != nil || status != 0 {
		t.Fatal(status, err)
	}
	if math.IsNaN(valueOf(&run.Reading, topdown.TaskClock)) {
		testenv.Lacks(t, "perf_event_open: "+strings.Join(run.Notes, " "))
	}
	return run
}

// busy has a child that faults in 64 MiB.
const busy = "dd if=/dev/zero of=/dev/null bs=64M count=8 2>/dev/null; true"

func TestSoftwareCountersAgreeWithPerf(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "perf.txt")
	perf := exec.Command(testenv.Program(t, "perf"), "stat", "-e", "page-faults", "-o", saved, "sh", "-c", busy)
	ours := mustRun(t, Options{Groups: []perfevent.Group{perfevent.Software}, Command: []string{"sh", "-c", busy}})
	if err := perf.Run(); err != nil {
		t.Fatal(err)
	}
	theirs, err := perfstat.Read(bytes.NewReader(testenv.Read(t, saved)))
	if err != nil {
		t.Fatal(err)
	}
	got, want := valueOf(&ours.Reading, topdown.Faults), valueOf(&theirs[0].Reading, topdown.Faults)
	if !(math.Abs(got-want) < 20+0.02*want) {
		t.Errorf("counted %v faults, and perf %v", got, want)
	}
	if peak := *ours.Usage.PeakMemory; peak < 64<<20 {
		t.Errorf("the peak memory is %v", peak)
	}
}

func TestTheTreeAddsUpToTheTaskClock(t *testing.T) {
	run := mustRun(t, Options{Tree: true, Command: []string{"sh", "-c", busy}})
	shell := run.Processes[0]
	if shell.Name != "sh" || len(shell.Children) != 1 || shell.Children[0].Name != "dd" {
		t.Fatalf("got %+v", shell)
	}
	got, want := 1e3*(*shell.CPU+*shell.Children[0].CPU), valueOf(&run.Reading, topdown.TaskClock)
	if !(math.Abs(got-want) < 5+0.05*want) {
		t.Errorf("the tree has %v ms, and the task clock %v", got, want)
	}
}

func TestIntervalsAndCoresAddUp(t *testing.T) {
	run := mustRun(t, Options{PerCore: true, Interval: 10 * time.Millisecond, Command: []string{"sh", "-c", busy}})
	for name, parts := range map[string][]*topdown.Reading{"intervals": run.Intervals, "cores": run.Cores} {
		sum := 0.0
		for _, part := range parts {
			sum += valueOf(part, topdown.Faults)
		}
		if want := valueOf(&run.Reading, topdown.Faults); sum != want || want == 0 {
			t.Errorf("the %s have %v faults of %v", name, sum, want)
		}
	}
}

// This is the only test that needs a PMU, which CI cannot install.
func TestHardwareCounters(t *testing.T) {
	const loop = "i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done"
	run := mustRun(t, Options{
		Groups:  []perfevent.Group{perfevent.Branch, perfevent.TopDown2},
		Command: []string{"sh", "-c", loop},
	})
	if !slices.ContainsFunc(run.Counts,
		func(c topdown.Count) bool { return c.Event == topdown.Instructions && c.Value != nil }) {
		t.Skipf("no hardware counters: %q", run.Notes)
	}
	if !slices.ContainsFunc(run.Rates,
		func(r topdown.Rate) bool { return r.Name == "IPC" && r.Value > 0.05 && r.Value < 10 }) {
		t.Errorf("no plausible IPC in %+v", run.Rates)
	}
	for _, shares := range run.TopDown {
		sum := 0.0
		for _, c := range shares.Categories {
			sum += c.Percent
		}
		if math.Abs(sum-100) > 15 {
			t.Errorf("the shares add up to %v: %+v", sum, shares)
		}
	}
}

// BenchmarkOverhead runs a 5-second command with and without counting. Its
// length is fixed by the clock, so what is left over is the cost of counting
// and not the host's noise. %cpu is the counting process's own CPU time.
func BenchmarkOverhead(b *testing.B) {
	command := []string{"sh", "-c", "timeout 5 sh -c 'while :; do :; done'; true"}
	var plain, counted, own time.Duration
	cpu := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	for b.Loop() {
		start := time.Now()
		if err := exec.Command(command[0], command[1:]...).Run(); err != nil {
			b.Fatal(err)
		}
		middle, before := time.Now(), cpu()
		mustRun(b, Options{
			Command: command, Stdin: os.Stdin, Stdout: io.Discard,
			PerCore: true, Tree: true, Interval: 100 * time.Millisecond,
		})
		plain, counted, own = plain+middle.Sub(start), counted+time.Since(middle), own+cpu()-before
	}
	b.ReportMetric(100*float64(counted-plain)/float64(plain), "%elapsed")
	b.ReportMetric(100*float64(own)/float64(plain), "%cpu")
}
