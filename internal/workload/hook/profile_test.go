package hook

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const written = `totals 2000 1500 300 7 2 100 4 true 4096 1048576 40 1 50 60 70 500 80
sample 3
frame 4200 true 12 "m.inner" "/a b/m.go"
frame 4200 false 20 "m.outer" "/a b/m.go"
dump "goroutine 7 [chan receive, 2 minutes]:\nm.(*T).wait(0x1, {0x2, 0x3})\n\t/a b/m.go:31 +0x1d\n"
`

func TestAProfileIsRead(t *testing.T) {
	got, err := parseProfile(written)
	want := &TimedStacks{
		Wall:         2000,
		User:         1500,
		Kernel:       300,
		PageFaults:   7,
		PeakBytes:    1 << 20,
		Spans:        2,
		Iterations:   100,
		Procs:        4,
		Parallel:     true,
		Anchor:       4096,
		Queued:       40,
		Call:         Call{1, 50, 60},
		Period:       500,
		UntimedBytes: 70,
		Ended:        80,
		Samples: []Sample{
			{3, []Frame{{4200, true, "m.inner", "/a b/m.go", 12}, {4200, false, "m.outer", "/a b/m.go", 20}}},
		},
		Dumps: [][]Goroutine{{{7, "chan receive", []Frame{{0, false, "m.(*T).wait", "/a b/m.go", 31}}}}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestOnlyThreadsThatEndedCanHaveGoneUnsampled(t *testing.T) {
	for ended, want := range map[time.Duration]time.Duration{0: 0, 100: 100, 900: 400} {
		p := TimedStacks{User: 600, Kernel: 400, Period: 10, Ended: ended, Samples: []Sample{{Count: 50}, {Count: 10}}}
		if got := p.Unsampled(); got != want {
			t.Errorf("with %v in threads that ended, got %v", ended, got)
		}
	}
}

func TestTheRuntimesOwnDumpIsRead(t *testing.T) {
	buffer := make([]byte, 1<<20)
	own := parseDump(string(buffer[:runtime.Stack(buffer, true)]))[0]
	isThis := func(f Frame) bool {
		return strings.HasSuffix(f.Function, t.Name()) && strings.HasSuffix(f.File, "profile_test.go")
	}
	if own.State != "running" || !slices.ContainsFunc(own.Frames, isThis) {
		t.Errorf("got %+v", own)
	}
}

func TestAStateIsReadWithoutWhatFollowsIt(t *testing.T) {
	for heading, want := range map[string]string{
		`[runnable labels:{"a": "b, c]"}]`: "runnable", "[running (scan)]": "running", "[runnable, locked to thread]": "runnable",
		"[select (no cases)]": "select (no cases)", "gp=0xc0 m=nil [sleep (durable), synctest bubble 1]": "sleep",
	} {
		if got := parseDump("goroutine 7 " + heading + ":\nm.f()\n\tm.go:1 +0x1\n"); len(got) != 1 || got[0].State != want {
			t.Errorf("%s: got %+v", heading, got)
		}
	}
}

func FuzzProfile(f *testing.F) {
	f.Add(written)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parseProfile(text); err == nil && len(p.Samples) > strings.Count(text, "sample") {
			t.Error("a sample came from nowhere")
		}
	})
}
