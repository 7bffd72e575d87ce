package perfstat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// digest lists what was read, one fact to a line.
func digest(runs []*topdown.Run) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%d runs\n", len(runs))
	for i, run := range runs {
		fmt.Fprintf(&text, "%d: %d counts, %d intervals, %d cores, %d notes\n%[1]d: %[6]s\n", i,
			len(run.Counts), len(run.Intervals), len(run.Cores), len(run.Notes), wording.Bottleneck(run.Bottleneck()))
		for _, c := range run.Counts {
			value := c.Missing
			if c.Value != nil {
				value = fmt.Sprintf("%.12g", *c.Value)
			}
			fmt.Fprintf(&text, "%d: %s/%s = %s at %.4g\n", i, c.Scope, c.Event, value, c.Counted)
		}
		for _, rate := range run.Rates {
			fmt.Fprintf(&text, "%d: %s/%s %.2f %s\n", i, rate.Scope, rate.Name, rate.Value, rate.Unit)
		}
		for _, shares := range run.TopDown {
			for _, c := range shares.Categories {
				for _, part := range append(c.Parts, c) {
					fmt.Fprintf(&text, "%d: %s/%s %.1f%%\n", i, shares.Scope, part.Name, part.Percent)
				}
			}
		}
	}
	return text.String()
}

func expect(t *testing.T, name string, data []byte, facts []string) {
	t.Helper()
	runs, err := Read(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	for _, fact := range facts {
		if got := digest(runs); !strings.Contains(got, "\n"+fact) {
			t.Errorf("%s: no %q in %s", name, fact, got)
		}
	}
}

// The rates and shares expected are those that perf itself printed in the files.
func TestRealFiles(t *testing.T) {
	want := map[string][]string{
		"text-topdown-events.txt": {
			"3 runs", "0: 13 counts, 0 intervals, 0 cores, 0 notes", "0: /task-clock = 60243.87",
			"0: /IPC 5.19", "0: /clock 1.20 GHz", "0: /retiring 73.8%",
			"1: /backend 43.1%", "1: The bottleneck is the backend", "2: /frontend 25.5%",
		},
		"text-hybrid-decimal-comma.txt": {
			"0: 23 counts", "0: cpu_atom/cycles = 3642649330 at 0.0068",
			"0: /task-clock = 1101.01", "0: cpu_core/IPC 2.22", "0: cpu_atom/clock 3.31",
			"0: cpu_atom/dtlb-load-misses = 162032", "0: cpu_core/L3 misses 69.62 %",
			"0: cpu_atom/llc-load-misses = 0 at 0.0083",
		},
		"text-repeat-not-supported.txt": {
			"2 runs", "0: 13 counts, 0 intervals, 0 cores, 0 notes",
			"0: /cycles = 3849533 at 0.2945", "0: /llc-loads = not supported", "0: /frontend stalls 30.32",
			"1: /L1 data misses 2.22 %", "1: /CPUs used 0.74",
		},
		"text-topdown-l2.txt": {"0: 8 counts", "0: /backend 68.7%", "0: /memory 49.1%",
			"0: /core 19.6%", "0: /light 12.3%", "0: /restarts 0.4%"},
		"json-topdown-l2.jsonl": {"0: 8 counts, 0 intervals, 0 cores, 0 notes",
			"0: /cycles = 48433482", "0: /IPC 0.80", "0: /memory 50.2%", "0: /bandwidth 4.6%"},
		"csv-hybrid-topdown.csv": {
			"0: 12 counts, 0 intervals, 0 cores, 2 notes", "0: cpu_atom/cycles = 256500230 at 0.54",
			"0: cpu_core/IPC 0.69", "0: cpu_atom/frontend 41.3%", "0: cpu_atom/retiring 5.4%",
		},
		"csv-interval-topdown.csv": {
			"0: 13 counts, 1 intervals, 0 cores, 0 notes", "0: /uops_decoded.dec0,cmask=1 = 26472844",
			"0: /topdown.slots = 4677067630", "0: /frontend 51.0%", "0: /backend 31.1%",
		},
		"text-interval-not-counted.txt": {"0: 3 counts, 2 intervals, 0 cores, 0 notes",
			"0: :D/ref-cycles = 33675600", "0: /ref-cycles = not counted at 0"},
	}
	for _, path := range testenv.Shared(t, "perfstat/*") {
		name := filepath.Base(path)
		if want[name] == nil {
			t.Errorf("nothing is expected of %s", name)
		}
		expect(t, name, testenv.Read(t, path), want[name])
	}
}

func TestLocalesAndForms(t *testing.T) {
	for _, text := range []string{
		"  1,234.50 msec task-clock\n  2,469,000,000   cycles",
		"  1\u202f234,50 msec task-clock\n  2\u202f469\u202f000\u202f000   cycles  (50,00%)",
		"  1 234,50 msec task-clock\n  2 469 000 000   cycles",
		"  1'234.50 msec task-clock\n  2,46,90,00,000   cycles",
		"  1,234,500,000   task-clock\n  2469000000   cycles  # 2 GHz",
		"1234,50,msec,task-clock,1,100,00,0,99,CPUs utilized\n2469000000,,cycles,0,10%,1,100,00,,",
		"1234,50;msec;task-clock;1;100,00;;\n2469000000;;cycles;1;100,00;;",
		"CPU0,1234.50,msec,task-clock,1,100.00,,\nCPU0,2000000000,,cycles,1,100.00,,\nCPU1,469000000,,cycles,1,100.00,,",
		"S0-D0-C0   2   1,234.50 msec task-clock\nS0-D0-C0   2   2,469,000,000   cycles",
		`{"counter-value" : "1234,500000", "unit" : "msec", "event" : "task-clock", "pcnt-running" : 100,00}` +
			"\n" + `{"counter-value" : "2469000000.000000", "event" : "cycles"}`,
	} {
		expect(t, text, []byte(text),
			[]string{"0: /task-clock = 1234.5 ", "0: /cycles = 2469000000 ", "0: /clock 2.00 GHz"})
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("1.000103288,46,,slots,16,100.00,31.1,%  tma_backend_bound\n  1,5 msec task-clock:u\n{\"event\":\"a\"}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if runs, err := Read(bytes.NewReader(data)); err == nil {
			if _, err := json.Marshal(runs); err != nil {
				t.Error(err)
			}
		}
	})
}
