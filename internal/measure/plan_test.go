package measure_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

func mustPlan(t *testing.T, host *topology.Host, options measure.Options) *measure.Plan {
	t.Helper()
	plan, err := measure.NewPlan(host, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func workersOf(t *testing.T, host *topology.Host, options measure.Options) []measure.Worker {
	t.Helper()
	return mustPlan(t, host, options).Cases[0].Workers
}

func TestWorkingSets(t *testing.T) {
	const KiB, MiB = bytesize.KiB, bytesize.MiB
	for bench, want := range map[string][2]int64{ // of a fast and a slow core
		"Memory/L1/physical/read": {24 * KiB, 16 * KiB},
		"Memory/L2/physical/read": {640 * KiB, 256 * KiB},
		"Memory/L3/physical/read": {2156 * KiB, 1388 * KiB},
		"Memory/L3/single/read":   {5 * MiB, 5 * MiB},
		"Memory/RAM/single/read":  {256 * MiB, 256 * MiB},
	} {
		workers := workersOf(t, synthetic.Laptop(), measure.Options{Bench: bench})
		if got := [2]int64{workers[0].Bytes, workers[len(workers)-1].Bytes}; got != want {
			t.Errorf("%s: got %v, want %v", bench, got, want)
		}
	}
}

func TestCacheOverride(t *testing.T) {
	host := synthetic.Server(2)
	options := measure.Options{Bench: "Memory/L3/single/read", Caches: map[roofline.Level]int64{"L3": bytesize.MiB}}
	if got := workersOf(t, host, options)[0].Bytes; got != bytesize.MiB || host.CacheOf(0, 3).Size != 32*bytesize.MiB {
		t.Errorf("the working set is %d, and the host now declares %d", got, host.CacheOf(0, 3).Size)
	}
	host.Caches = slices.DeleteFunc(host.Caches, func(c topology.Cache) bool { return c.Level == 3 })
	if got := workersOf(t, host, options)[0].Bytes; got != bytesize.MiB {
		t.Errorf("with an undeclared L3, the working set is %d", got)
	}
}

func TestWorkersSpreadOverNodesWithinTheQuota(t *testing.T) {
	host := synthetic.Server(128)
	host.Quota = 4.5
	nodes := map[int]bool{}
	workers := workersOf(t, host, measure.Options{Bench: "Compute/float32/physical"})
	for _, w := range workers {
		nodes[host.Cores[w.CPU].Node] = true
	}
	if len(workers) != 4 || len(nodes) != 4 {
		t.Errorf("got %d workers on %d nodes, want 4 on 4", len(workers), len(nodes))
	}
}

func TestRemoteMemoryIsOnAnotherNode(t *testing.T) {
	if len(kernels.For("streams")) == 0 {
		t.Skip("needs assembly kernels")
	}
	host := synthetic.Server(64)
	for _, w := range workersOf(t, host, measure.Options{Bench: "Access/RAM/physical/remote"}) {
		if host.Cores[w.CPU].Node == host.Cores[w.FirstTouch].Node {
			t.Errorf("CPU %d reads memory of CPU %d, on its own node", w.CPU, w.FirstTouch)
		}
	}
}

func TestTheSuggestedBudgetFitsEverything(t *testing.T) {
	host := synthetic.Laptop()
	whole, small := mustPlan(t, host, measure.Options{}), mustPlan(t, host, measure.Options{Budget: 100 * bytesize.MiB})
	reason := small.Skipped[len(small.Skipped)-1].Reason
	if slices.ContainsFunc(small.Cases, func(c *measure.Case) bool { return c.Name.Level == roofline.RAM }) {
		t.Error("a RAM case was squeezed into 100 MiB")
	}
	budget, err := bytesize.Parse(regexp.MustCompile(`--budget (\w+)`).FindStringSubmatch(reason)[1])
	if again := mustPlan(t, host, measure.Options{Budget: budget}); err != nil || len(again.Cases) != len(whole.Cases) {
		t.Errorf("%q fits %d of %d cases: %v", reason, len(again.Cases), len(whole.Cases), err)
	}
}

func TestBadOptionsAreRefusedWithTheChoices(t *testing.T) {
	for want, options := range map[string]measure.Options{
		"choose from 0-3":              {CPU: new(9)},
		"choose from single, physical": {Policies: []roofline.Policy{"all"}},
		"Memory/level=L1/policy=":      {Bench: "Memory/policy=single"},
		"missing closing )":            {Bench: "("},
		"use 1 to":                     {Count: -1},
		"use 1ms or more":              {SampleTime: time.Microsecond},
		"choose from L1, L2, L3":       {Caches: map[roofline.Level]int64{"RAM": 1 << 20}},
		"go_read":                      {Kernels: []string{"mode=read=fast"}},
		"--budget":                     {Bench: "Memory/RAM", Budget: 1},
	} {
		if _, err := measure.NewPlan(synthetic.Server(4), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestEveryPlanIsSound(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		host := synthetic.Server(rapid.IntRange(1, 40).Draw(t, "cores"))
		if rapid.Bool().Draw(t, "hybrid") {
			host = synthetic.Laptop()
		}
		host.Allowed = slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.SampledFrom(host.Allowed),
			1, len(host.Allowed), rapid.ID).Draw(t, "allowed")))
		host.Quota = float64(rapid.IntRange(0, 12).Draw(t, "half CPUs")) / 2
		host.AvailableMemory = rapid.Int64Range(1, 2048).Draw(t, "MiB") * bytesize.MiB
		plan, err := measure.NewPlan(host, measure.Options{
			CPU:    new(rapid.SampledFrom(host.Allowed).Draw(t, "cpu")),
			Budget: rapid.Int64Range(0, 4096).Draw(t, "budget") * bytesize.MiB,
		})
		if err != nil {
			t.Fatal(err)
		}
		measure.CheckSound(t, host, plan)
		for _, c := range plan.Cases {
			if name, ok := record.ParseName(c.Name.String()); !ok || name != c.Name ||
				host.Quota > 0 && float64(len(c.Workers)) > max(1, host.Quota) {
				t.Fatalf("%v does not read back, or its %d workers exceed the quota", c.Name, len(c.Workers))
			}
		}
		if plan.Options.Budget > host.AvailableMemory {
			t.Fatalf("the budget %d exceeds the memory", plan.Options.Budget)
		}
	})
}

func TestEachKindOfCoreGetsItsOwnPolicy(t *testing.T) {
	unequalDies := synthetic.Server(64)
	unequalDies.CacheOf(40, 3).Size *= 3
	for host, wantCPU := range map[*topology.Host]int{synthetic.Laptop(): 12, unequalDies: 32} {
		plan := mustPlan(t, host, measure.Options{Bench: "Memory/L1/class/read"})
		if c := plan.Cases[0]; len(plan.Cases) != 1 || c.Name.Policy != "class1" ||
			len(c.Workers) != 1 || c.Workers[0].CPU != wantCPU {
			t.Errorf("%s: got %d cases, the first %+v", host.Model, len(plan.Cases), c)
		}
	}
}

func TestLogicalUsesSiblingsAndHalvesTheirShare(t *testing.T) {
	workers := workersOf(t, synthetic.Laptop(), measure.Options{Bench: "Memory/L1/logical/read", Deep: true})
	if len(workers) != 20 || workers[0].Bytes != 12*bytesize.KiB {
		t.Errorf("got %d workers, the first with %d bytes", len(workers), workers[0].Bytes)
	}
}

func TestDeepOnALargeHost(t *testing.T) {
	host, counts := synthetic.Server(128), map[record.Family]int{}
	for _, c := range mustPlan(t, host, measure.Options{Deep: true}).Cases {
		if counts[c.Name.Family]++; c.Name.Family != record.NUMA {
			continue
		}
		for _, w := range c.Workers {
			if host.Cores[w.CPU].Node != c.Name.From || host.Cores[w.FirstTouch].Node != c.Name.To {
				t.Errorf("%v runs on CPU %d with the memory of CPU %d", c.Name, w.CPU, w.FirstTouch)
			}
		}
	}
	if counts[record.NUMA] != 2*4*4 || counts[record.CoreToCore] != 16*15/2 {
		t.Errorf("got %v", counts)
	}
}

func TestOneWorkerMeetsAnL3ThatAllHaveKeptBusy(t *testing.T) {
	for bench, want := range map[string][]int{"Scaling/L2": {1, 2, 4}, "Scaling/L3": {4, 2, 1}} {
		var got []int
		for _, c := range mustPlan(t, synthetic.Server(4), measure.Options{Bench: bench}).Cases {
			got = append(got, len(c.Workers))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the teams run as %v, want %v", bench, got, want)
		}
	}
}
