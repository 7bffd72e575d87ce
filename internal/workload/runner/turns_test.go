package runner

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// sampleSides runs two versions of a test file together.
func sampleSides(t *testing.T, r *Runner, samples int, sources ...string) (*Subject, [2]sampled) {
	t.Helper()
	r.HasSides = true
	var builds []*Build
	for _, source := range sources {
		packages, err := r.Tool.List(t.Context(), newModule(t, map[string]string{"m_test.go": source}))
		if err != nil {
			t.Fatal(err)
		}
		build, err := r.Build(t.Context(), packages[0])
		if err != nil {
			t.Fatal(err)
		}
		builds = append(builds, build)
	}
	subjects := []*Subject{r.NewSubject(builds...)}
	if err := r.Sample(t.Context(), subjects, Goal{Least: samples}); err != nil {
		t.Fatal(err)
	}
	return subjects[0], [2]sampled{read(t, subjects, 0), read(t, subjects, 1)}
}

func wasPaused(s *Subject, name string) (paused []bool) {
	for _, b := range s.Benchmarks {
		for _, p := range b.accepted() {
			if base, _ := record.SplitProcs(b.Name); base == name {
				paused = append(paused, p.paused)
			}
		}
	}
	return paused
}

func TestPausesAreInNoFigure(t *testing.T) {
	t.Parallel()
	if !canPause {
		t.Skip("needs Linux")
	}
	const source = `package m
import ("syscall"; "testing"; "time")
var sink uint64
func work() { for i := range 1000 { sink = sink*1000003 + uint64(i) } }

func kernelsTime() time.Duration {
	var now syscall.Timeval
	syscall.Gettimeofday(&now)
	return time.Duration(now.Nano())
}

// It gets a rate of bytes if its timer has left out much of the time that passed.
func BenchmarkWorks(b *testing.B) {
	start := kernelsTime()
	for range b.N { work() }
	if b.Elapsed() > 20*time.Millisecond && b.Elapsed() < (kernelsTime()-start)*8/10 { b.SetBytes(1) }
}
func BenchmarkPolls(b *testing.B) {
	for b.Loop() { for end := time.Now().UnixNano() + 9e6; time.Now().UnixNano() < end; {} }
}
func BenchmarkSleepsUnderLoad(b *testing.B) {
	go func() { for ctx := b.Context(); ctx.Err() == nil; {} }()
	for b.Loop() { time.Sleep(9 * time.Millisecond) }
}
func BenchmarkTimeGoesForwards(b *testing.B) {
	last := time.Now()
	for b.Loop() {
		now := time.Now()
		if now.Before(last) { panic("time went backwards") }
		last = now
	}
}
func BenchmarkSleeps(b *testing.B) { for b.Loop() { work(); time.Sleep(3 * time.Millisecond) } }
func BenchmarkOwnClock(b *testing.B) {
	start := time.Now()
	for b.Loop() { work() }
	b.ReportMetric(float64(time.Since(start))/float64(b.Elapsed()), "wall/timed")
}
func BenchmarkRatio(b *testing.B) { for range b.N { work() }; b.ReportMetric(0.5, "ratio") }
`
	subject, sides := sampleSides(t, newRunner(t, Options{TestFlags: []string{"-benchtime=100ms"}}), 4, source, source)
	if sides[0].byName["Works"].Metric(record.RateUnit) == nil || slices.Contains(wasPaused(subject, "Works"), false) {
		t.Errorf("the sides took no turns, or the timer ran on through them:\n%s", sides[0].Text)
	}
	for _, side := range sides {
		for name, wait := range map[string]float64{"Sleeps": 3e6, "Polls": 8.9e6, "SleepsUnderLoad": 9e6} {
			if least := slices.Min(side.byName[name].Metric(record.TimeUnit).Samples); least < wait {
				t.Errorf("%s waits for %v ns, and took %v", name, wait, least)
			}
		}
	}
	if subject.apart || slices.Contains(wasPaused(subject, "TimeGoesForwards"), false) {
		t.Errorf("a benchmark failed under pauses: %v", subject.excuses)
	}
	if ratios := sides[0].byName["OwnClock"].Metric("wall/timed"); ratios.Median > 1.6 {
		t.Errorf("a benchmark's own clock counted the other side's time: %v", ratios.Samples)
	}
	if own, constant := wasPaused(subject, "OwnClock"), wasPaused(subject, "Ratio"); slices.Contains(own, true) || !slices.Contains(constant, true) {
		t.Errorf("one with its own clock was paused %v, and one with a constant metric %v", own, constant)
	}
}

func TestSidesThatCannotLiveTogetherRunApart(t *testing.T) {
	t.Parallel()
	source := fmt.Sprintf(`package m
import ("os"; "testing")
func TestMain(m *testing.M) {
	const lock = %q
	if os.Mkdir(lock, 0o777) != nil { panic("taken") }
	defer os.Remove(lock)
	m.Run()
}
func BenchmarkA(b *testing.B) { for b.Loop() {} }
`, filepath.Join(t.TempDir(), "lock"))
	_, sides := sampleSides(t, newRunner(t, Options{TestFlags: []string{"-benchtime=1ms"}}), 3, source, source)
	for _, side := range sides {
		if len(side.Failures) > 0 || len(side.byName["A"].Metrics[0].Samples) < 3 {
			t.Errorf("%v\n%s", side.Failures, side.Text)
		}
	}
}

func TestOnlyTheFunctionThatHoldsALockGivesUpItsTurns(t *testing.T) {
	t.Parallel()
	source := fmt.Sprintf(`package m
import ("os"; "testing")
func BenchmarkLocks(b *testing.B) {
	const lock = %q
	if os.Mkdir(lock, 0o777) != nil { b.Fatal("taken") }
	defer os.Remove(lock)
	for _, name := range []string{"a", "b"} { b.Run(name, func(b *testing.B) { for b.Loop() {} }) }
}
func BenchmarkFree(b *testing.B) { for b.Loop() {} }
`, filepath.Join(t.TempDir(), "lock"))
	subject, sides := sampleSides(t, newRunner(t, Options{TestFlags: []string{"-benchtime=1ms"}}), 3, source, source)
	for _, side := range sides {
		if subject.apart || len(side.Failures) > 0 || len(side.byName["Locks/b"].Metrics[0].Samples) < 3 {
			t.Errorf("apart: %v, %v\n%s", subject.apart, side.Failures, side.Text)
		}
	}
}

func TestSidesWithOtherBenchmarksStayInStep(t *testing.T) {
	t.Parallel()
	source := func(names ...string) string {
		return fmt.Sprintf(`package m
import "testing"
func BenchmarkAll(b *testing.B) { for _, name := range %#v { b.Run(name, func(b *testing.B) { for b.Loop() {} }) } }
`, names)
	}
	_, sides := sampleSides(t, newRunner(t, Options{TestFlags: []string{"-benchtime=1ms"}}), 3,
		source("a", "gone", "b", "c"), source("new", "a", "c", "b"))
	for side, want := range []string{"a 3 b 3 c 3 gone 1", "a 3 b 3 c 3 new 1"} {
		var got []string
		for name, b := range sides[side].byName {
			got = append(got, fmt.Sprint(strings.TrimPrefix(name, "All/"), " ", min(3, len(b.Metrics[0].Samples))))
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("side %d has %v", side, got)
		}
	}
}

func TestAHangIsNamedAndTheRestGoesOn(t *testing.T) {
	t.Parallel()
	const source = `package m
import "testing"
func BenchmarkBefore(b *testing.B) { for b.Loop() {} }
func BenchmarkAll(b *testing.B) {
	b.Run("hangs", func(b *testing.B) { for %v {} })
	b.Run("after", BenchmarkBefore)
}
`
	r := newRunner(t, Options{TestFlags: []string{"-benchtime=1ms"}, MaxTime: time.Second})
	r.hungSlack = 5 * time.Second
	_, sides := sampleSides(t, r, 2, fmt.Sprintf(source, "b.Loop()"), fmt.Sprintf(source, true))
	head := sides[1]
	if len(head.Failures) != 1 || !strings.Contains(head.Failures[0].Error(), "BenchmarkAll/hangs of m: it hung") ||
		head.byName["Before"] == nil || head.byName["All/after"] == nil || len(sides[0].byName) != 3 {
		t.Errorf("%v\n%s", head.Failures, head.Text)
	}
}

func TestASlowFirstCallOnOneSideIsNoResult(t *testing.T) {
	t.Parallel()
	const source = `package m
import ("sync"; "testing"; "time")
var load = sync.OnceFunc(func() { time.Sleep(%d * time.Millisecond) })
func BenchmarkA(b *testing.B) { for range b.N { load() } }
`
	_, sides := sampleSides(t, newRunner(t, Options{TestFlags: []string{"-benchtime=200ms"}}), 2, fmt.Sprintf(source, 0), fmt.Sprintf(source, 250))
	if nanos := sides[1].byName["A"].Metric(record.TimeUnit).Samples; slices.Min(nanos) > 1e6 {
		t.Errorf("one cold call is paired with a warm run: %v", nanos)
	}
}

func TestSubBenchmarksFromAMapTakeTurns(t *testing.T) {
	t.Parallel()
	if !canPause {
		t.Skip("needs Linux")
	}
	const source = `package m
import ("fmt"; "testing")
var global = cases()
func cases() map[string]int {
	all := map[string]int{}
	for i := range 12 { all[fmt.Sprint("n", i)] = i }
	return all
}
func BenchmarkGlobal(b *testing.B) { for name := range global { b.Run(name, func(b *testing.B) { for b.Loop() {} }) } }
func BenchmarkLocal(b *testing.B) { for name := range cases() { b.Run(name, func(b *testing.B) { for b.Loop() {} }) } }
`
	subject, _ := sampleSides(t, newRunner(t, Options{TestFlags: []string{"-benchtime=1ms"}}), 6, source, source)
	var together, all int
	for _, b := range subject.Benchmarks {
		for _, p := range b.pairs {
			if all++; p.samples[0].visit != nil && !p.samples[0].visit.alone {
				together++
			}
		}
	}
	// In an order of its own, each side meets the other in about a quarter. A busy host can part them now and then.
	if together < all*2/3 {
		t.Errorf("the sides met in %d of %d pairs", together, all)
	}
}
