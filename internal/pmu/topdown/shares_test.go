package topdown

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func TestPublishedCounts(t *testing.T) {
	for _, path := range testenv.Shared(t, "topdown/*.json") {
		var file struct {
			Counts   map[string]float64
			Expected struct {
				Busy       float64            `json:"busy_cores"`
				IPC        float64            `json:"ipc"`
				BranchMiss float64            `json:"branch_miss_pct"`
				L2Miss     float64            `json:"l2_miss_pct"`
				OfSlots    map[string]float64 `json:"pct_of_slots"`
				WithoutSMT map[string]float64 `json:"pct_without_smt"`
			}
		}
		if err := json.Unmarshal(testenv.Read(t, path), &file); err != nil {
			t.Fatal(err)
		}
		n, want := file.Counts, file.Expected
		near := func(what string, got, want, tolerance float64) {
			if !(math.Abs(got-want) <= tolerance) {
				t.Errorf("%s: %s is %v, want %v", path, what, got, want)
			}
		}
		shares := Slots{
			n["slots"], n["smt_contention"], n["retiring"], n["retiring_microcode"],
			n["frontend"], n["frontend_latency"],
			n["backend"], n["backend_memory"], n["speculation"], n["speculation_mispredict"],
		}.Shares("")
		near("SMT", shares.SMT, want.OfSlots["smt_contention"], 0.05)
		for i, keys := range [][3]string{
			{"retiring", "microcode", "fastpath"}, {"frontend", "latency", "bandwidth"},
			{"backend", "memory", "core"}, {"speculation", "mispredict", "restart"},
		} {
			c := shares.Categories[i]
			near(keys[0], c.OfAll, want.OfSlots[keys[0]], 0.05)
			near(keys[0]+" without SMT", c.Percent, want.WithoutSMT[keys[0]], 0.05)
			for j, part := range c.Parts {
				near(string(part.Name), part.OfAll, want.OfSlots[keys[0]+"_"+keys[1+j]], 0.05)
			}
		}

		run := Run{Usage: Usage{Elapsed: new(n["elapsed_s"]), User: new(n["utime_s"]), System: new(n["stime_s"])}}
		for key, event := range map[string]Event{
			"cycles": Cycles, "instructions": Instructions, "branches": Branches,
			"branch_misses": BranchMisses, "l2_accesses": L2Accesses, "l2_misses": L2Misses,
		} {
			run.Counts = append(run.Counts, Count{Event: event, Value: new(n[key])})
		}
		run.Analyse(Pipeline{})
		rates := map[string]float64{}
		for _, rate := range run.Rates {
			rates[rate.Name+rate.Unit] = rate.Value
		}
		near("busy cores", *run.Usage.BusyCores, want.Busy, 0.005)
		near("IPC", rates["IPC"], want.IPC, 0.005)
		near("branch misses", rates["branch misses%"], want.BranchMiss, 0.005)
		near("L2 misses", rates["L2 misses%"], want.L2Miss, 0.005)
	}
}
