package perfstat

import (
	"strings"
	"testing"
)

func TestTablesOfMetrics(t *testing.T) {
	const heading = " Performance counter stats for 'system wide':\n\n"
	shares := []string{"0: /retiring 20.0%", "0: /backend 61.0%", "0: /frontend 7.0%"}
	for name, c := range map[string]struct {
		text  string
		facts []string
	}{
		"text": {heading + `      %  tma_retiring %  tma_backend_bound %  tma_frontend_bound %  tma_bad_speculation
                20.0                 61.0                    7.0                    12.0

       3.001000000 seconds time elapsed
` + heading + "  6,000      cycles", append(shares, "2 runs", "0: 0 counts, 0 intervals, 0 cores, 0 notes")},
		"older text, by core, with decimal commas": {heading + `                                retiring      bad speculation       frontend bound        backend bound
S0-D0-C0           2                30,0%                12,0%                 7,0%                51,0%
S0-D0-C1           2                10,0%                12,0%                 7,0%                71,0%
`, append(shares, "0: 0 counts, 0 intervals, 2 cores, 1 notes")},
		"intervals, with the heading repeated": {`#           time             retiring      bad speculation       frontend bound        backend bound
     1.001000000                20.0%                12.0%                 7.0%                61.0%
#           time             retiring      bad speculation       frontend bound        backend bound
     2.002000000                20.0%                12.0%                 7.0%                61.0%
`, append(shares, "1 runs", "0: 0 counts, 2 intervals")},
		"a blank cell": {heading + `                 GHz       insn per cycle branch-misses of all branches
                                     1.25                          2.50%
`, []string{"0: /IPC 1.25", "0: /branch-misses of all branches 2.50 %"}},
		"-x": {"core,cpus,retiring,bad speculation,frontend bound,backend bound\nS0-C0,1,20.0,12.0,7.0,61.0,\n", shares},
		"-x twice": {strings.Repeat("%  tma_retiring;%  tma_backend_bound;%  tma_frontend_bound;%  tma_bad_speculation;\n20.0;61.0;7.0;12.0;\n", 2),
			append(shares, "2 runs")},
		"-x with a value missing": {"core,cpus,retiring,bad speculation,frontend bound,backend bound\nS0-C0,1,151.0,3.9,26.0,,\n",
			[]string{"0: 0 counts, 0 intervals, 1 cores, 1 notes"}},
		"-j": {`{"interval" : 1.001000000, "cpu" : "3", "%  tma_retiring" : "20.0", "%  tma_backend_bound" : "61.0", ` +
			`"%  tma_frontend_bound" : "7.0", "%  tma_bad_speculation" : "12.0"}`, append(shares, "0: 0 counts, 1 intervals, 1 cores")},
		"older -j": {`{"unit" : "retiring"}{"unit" : "bad speculation"}{"unit" : "frontend bound"}{"unit" : "backend bound"}` + "\n" +
			`{"metric-value" : "20.0"}{"metric-value" : "12.0"}{"metric-value" : "7.0"}{"metric-value" : "61.0"}`, shares},
		"hybrid": {strings.Repeat("%  tma_retiring,%  tma_backend_bound,%  tma_frontend_bound,%  tma_bad_speculation,", 2) +
			"\n20,61,7,12,40,30,20,10,\n", []string{"0: core type 1/backend 61.0%", "0: core type 2/backend 30.0%"}},
	} {
		expect(t, name, []byte(c.text), c.facts)
	}
}

func TestAProgramsOwnTableIsNotPerfs(t *testing.T) {
	expect(t, "a table", []byte("size   speed\n  10    2.5\n Performance counter stats for 'a':\n  6,000      cycles\n"),
		[]string{"1 runs", "0: 1 counts, 0 intervals, 0 cores, 0 notes"})
}

func TestOnlyTheProgramIsNamed(t *testing.T) {
	for command, want := range map[string]string{"'/home/me/app --key=1'": "app", "'system wide'": "system wide", "'CPU(s) 0-3'": "CPU(s) 0-3"} {
		runs, err := Read(strings.NewReader(" Performance counter stats for " + command + ":\n  6,000      cycles\n"))
		if err != nil || runs[0].Command != want {
			t.Errorf("%s: got %+v, %v", command, runs, err)
		}
	}
}
