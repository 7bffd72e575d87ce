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

func TestShapesOfOutput(t *testing.T) {
	const heading = " Performance counter stats for 'x':\n\n"
	for name, c := range map[string]struct {
		text  string
		facts []string
	}{
		"cgroups as text": {heading +
			"  100      cycles     a.scope\n  50      instructions     a.scope #  0.50  insn per cycle\n" +
			"  1,000      cycles     /\n  3,000      instructions     /\n",
			[]string{"2 runs", "0: /IPC 0.50", "1: /IPC 3.00"}},
		"cgroups with -x and -I": {"1.000000000,100,,cycles,a,9,100.00,,\n1.000000000,7,,cycles,b,9,100.00,,\n" +
			"2.000000000,100,,cycles,a,9,100.00,,\n2.000000000,8,,cycles,b,9,100.00,,\n",
			[]string{"2 runs", "0: /cycles = 200", "1: /cycles = 15", "1: 1 counts, 2 intervals"}},
		"cgroups with -j": {`{"counter-value" : "1.000000", "cgroup" : "a", "event" : "cycles"}` + "\n" +
			`{"counter-value" : "2.000000", "cgroup" : "b", "event" : "cycles"}`, []string{"2 runs", "1: /cycles = 2"}},
		"threads as text": {heading +
			"     Web Content-12          1,000      cycles\n  7z-13      500      cycles    #  1.0 GHz\n",
			[]string{"0: 1 counts, 0 intervals, 2 cores, 0 notes", "0: /cycles = 1500"}},
		"threads with -x": {"app-12,1000,,cycles,9,100.00,,\napp-13,500,,cycles,7,100.00,,\n",
			[]string{"1 runs", "0: /cycles = 1500"}},
		"caches with -j": {`{"cache" : "S0-D0-L3-ID0", "counter-value" : "1.000000", "event" : "cycles"}` + "\n" +
			`{"cache" : "S0-D0-L3-ID1", "counter-value" : "2.000000", "event" : "cycles"}`, []string{"0: /cycles = 3"}},
		"appended runs": {"0.83,msec,task-clock,831453,100.00,,\n50,,page-faults,831453,100.00,,\n" +
			"321.59,msec,task-clock,321586388,100.00,,\n61,,page-faults,321586388,100.00,,\n",
			[]string{"2 runs", "0: /page-faults = 50", "1: /page-faults = 61"}},
		"a repeated event, by CPU and over time": {"1.000100000,CPU0,10,,cycles,9,100.00,,\n1.000100000,CPU0,20,,instructions,9,100.00,,\n" +
			"1.000100000,CPU0,10,,cycles,9,100.00,,\n2.000100000,CPU0,10,,cycles,9,100.00,,\n2.000100000,CPU0,20,,instructions,9,100.00,,\n",
			[]string{"0: /IPC 2.00", "0: 2 counts, 2 intervals, 1 cores, 1 notes"}},
		"an idle interval": {"1.000000000,<not counted>,,cycles,0,100.00,,\n2.000000000,5,,cycles,9,100.00,,\n",
			[]string{"0: /cycles = 5 at 1"}},
		"older milliseconds": {heading + "  2000.123456      task-clock (msec)   #  0.999 CPUs utilized\n" +
			"  6,000,000,000      cycles   #  3.000 GHz\n      #  0.10  stalled cycles per insn  (66.70%)\n",
			[]string{"0: /clock 3.00", "0: /cycles = 6000000000 at 0.667"}},
		"older milliseconds with -x": {"2000.123456,,task-clock,2000123456,100.00\n",
			[]string{"0: /task-clock = 2000.123456"}},
		"a clock that cannot be": {heading + "  2,000      task-clock\n  6,000,000,000      cycles\n",
			[]string{"0: 2 counts, 0 intervals, 0 cores, 1 notes"}},
		"second-level metrics alone": {heading +
			"  1      a   #  4.9 %  bad_speculation_mispredicts\n  #  0.1 %  bad_speculation_pipeline_restarts\n" +
			"  #  11.0 %  backend_bound_cpu\n  #  44.0 %  backend_bound_memory\n  #  29.0 %  retiring_fastpath\n  #  1.0 %  retiring_microcode\n" +
			"  #  4.0 %  frontend_bound_bandwidth\n  #  6.0 %  frontend_bound_latency\n",
			[]string{"0: /retiring 30.0%", "0: /frontend 10.0%", "0: /backend 55.0%", "0: /memory 44.0%"}},
		"a row that is not understood": {heading +
			"  1      cycles\n  odd  thing   22      instructions   #  4.9 %  retiring\n",
			[]string{"0: 1 counts, 0 intervals, 0 cores, 2 notes"}},
		"a log's prefix": {"#9 1.20  Performance counter stats for 'x':\n#9 1.21\n#9 10.1    7      cycles\n",
			[]string{"0: /cycles = 7 "}},
	} {
		expect(t, name, []byte(c.text), c.facts)
	}
}
