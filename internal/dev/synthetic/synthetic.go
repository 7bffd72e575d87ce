// Package synthetic makes up hosts and runs for tests. Its figures come from a
// crude model and were never measured.
package synthetic

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

func addCache(h *topology.Host, level int, size int64, cpus []int) {
	kind := topology.Unified
	if level == 1 {
		kind = topology.Data
	}
	h.Caches = append(h.Caches,
		topology.Cache{Level: level, Kind: kind, Size: size, LineSize: 64, CPUs: cpus, Confidence: topology.Detected})
}

// addCluster adds cores that share an L2.
func addCluster(h *topology.Host, like topology.Core, cores, threads int, l1, l2 int64) {
	first := len(h.Allowed)
	for range cores {
		core := like
		for range threads {
			core.CPUs, h.Allowed = append(core.CPUs, len(h.Allowed)), append(h.Allowed, len(h.Allowed))
		}
		h.Cores = append(h.Cores, core)
		addCache(h, 1, l1, core.CPUs)
	}
	addCache(h, 2, l2, h.Allowed[first:])
}

// Server returns a host with an L3 and a NUMA node for each 32 cores.
func Server(cores int) *topology.Host {
	const perNode = 32
	h := &topology.Host{Model: fmt.Sprintf("Synthetic %d-core server", cores), AvailableMemory: 256 * bytesize.GiB}
	for i := range cores {
		addCluster(h, topology.Core{Node: i / perNode, Package: i / perNode / 2}, 1,
			1, 64*bytesize.KiB, 512*bytesize.KiB)
		if (i+1)%perNode == 0 || i+1 == cores {
			addCache(h, 3, 32*bytesize.MiB, h.Allowed[i/perNode*perNode:])
		}
	}
	return h
}

// Laptop returns a host with 6 fast cores with SMT and 8 slow ones.
func Laptop() *topology.Host {
	h := &topology.Host{Model: "Synthetic hybrid laptop", AvailableMemory: 16 * bytesize.GiB}
	for range 6 {
		addCluster(h, topology.Core{}, 1, 2, 48*bytesize.KiB, 1280*bytesize.KiB)
	}
	for range 2 {
		addCluster(h, topology.Core{Class: 1}, 4, 1, 32*bytesize.KiB, 2*bytesize.MiB)
	}
	addCache(h, 3, 24*bytesize.MiB, h.Allowed)
	return h
}

// GHz is every synthetic core's clock.
const GHz = 3

// model returns a case's figure, in its main unit.
func model(n record.Name, workers float64) float64 {
	level := map[roofline.Level]struct{ bytesPerCycle, cycles float64 }{
		roofline.L1: {64, 4}, roofline.L2: {32, 14}, roofline.L3: {16, 50}, roofline.RAM: {6, 300},
	}[n.Level]
	switch {
	case n.Family == record.Sweep:
		n.Level = record.Levels()[sort.Search(3,
			func(i int) bool { return n.Bytes <= []int64{48 << 10, 768 << 10, 8 << 20}[i] })]
		n.Family = map[record.Kind]record.Family{
			record.OfLatency: record.Latency,
			record.OfReads:   record.Memory,
		}[n.Kind]
		n.Kind = ""
		return model(n, 1)
	case n.Family == record.Core:
		return coreModel(n)
	case n.Family == record.Windowed:
		return 0.8 * level.cycles / GHz
	case n.Family.Row().Tier == record.Deep:
		return deepModel(n, workers)
	}
	switch n.Unit() {
	case record.GHz:
		return GHz
	case record.NsPerLoad:
		return level.cycles / GHz
	case record.GOPs:
		peak := map[roofline.DType]float64{
			"float64": 16, "float32": 32, "bfloat16": 64,
			"float16": 64, "int8": 128, "int32": 16, "int64": 16,
		}
		share := map[record.Kind]float64{
			"": 1, "scalar_chain": 0.02, "scalar": 0.125, "simd128": 0.25, "simd256": 0.5,
			"simd512": 1, "fma_add": 1.5, "logic": 1, "shuffle": 0.5,
		}
		return workers * GHz * peak[n.DType] * share[n.Kind]
	}
	if n.Level == roofline.RAM {
		workers = min(workers, 2+workers/8, 14)
	}
	share := map[string]float64{
		"write": 0.5, "copy": 0.8, "rmw": 1.1, "random": 0.3,
		"strided": 0.45, "unit": 0.85, "remote": 0.6,
	}
	rate := workers * GHz * level.bytesPerCycle
	if factor, slower := share[string(n.Mode)+string(n.Pattern)]; slower {
		rate *= factor
	}
	return rate
}

func coreModel(n record.Name) float64 {
	perCycle := map[record.Kind]float64{record.Width: 6, record.Adds: 4, record.Divides: 0.1, record.SquareRoots: 0.1}
	cycles := map[record.Kind]float64{record.Divides.Latency(): 16, record.Mispredict: 18}
	if n.Unit() == record.GOPs {
		return cmp.Or(perCycle[n.Kind], 2) * GHz
	}
	return cmp.Or(cycles[n.Kind], 3) / GHz
}

// deepModel makes CPUs 0 and 1 hidden siblings, and each 32 CPUs a node.
func deepModel(n record.Name, workers float64) float64 {
	// A name has only one of these.
	amount := float64(n.Bytes) + float64(n.DelayNanos) + float64(n.Chains+n.WritePercent+n.OpsPerKiB)
	far := float64(min(1, max(n.From, n.To)-min(n.From, n.To)))
	switch n.Family {
	case record.Loaded:
		return 100 + 20000/(amount+100)
	case record.Chains:
		return 100 / min(amount, 14)
	case record.TLB:
		return 2 + map[record.Kind]float64{record.SmallPages: min(30, amount/(1<<20))}[n.Kind]
	case record.CoreToCore:
		return 25 + 40*float64(n.To/32-n.From/32)
	case record.Pair:
		return 32 * GHz * float64(min(2, n.To))
	case record.Sharing:
		return map[record.Kind]float64{record.OneLine: 20, record.OwnLines: 2}[n.Kind]
	case record.NUMA:
		return map[record.Kind]float64{record.OfLatency: 100 + 60*far, record.OfReads: 60 - 35*far}[n.Kind]
	case record.Mix:
		return model(record.Name{Family: record.Memory, Level: n.Level}, workers) * (1 + min(amount, 80-amount)/100)
	case record.Intensity:
		return 0.9 * min(32*GHz, amount/1024*model(record.Name{Family: record.Memory, Level: n.Level}, 1))
	}
	return 10 // a family needs a model of its own only once a test looks at its figures
}

// Text returns a whole run on host, as the suite would print it. Runs with different seeds differ by noise.
func Text(t testing.TB, host *topology.Host, options measure.Options, seed uint64) []byte {
	t.Helper()
	plan, err := measure.NewPlan(host, options)
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	write := func(line record.Line) {
		if err := line.Write(&text); err != nil {
			t.Fatal(err)
		}
	}
	run := plan.Facts()
	run.Timestamp, run.Platform = int64(seed)+1e18, "linux/amd64"
	write(record.Line{Run: run})
	write(record.Line{Topology: measure.Summarize(host)})
	for _, c := range plan.Cases {
		facts := c.Facts()
		facts.Kernel, facts.Pinned, facts.HugePages, facts.PageSize = "synthetic", true, true, 2*bytesize.MiB
		write(record.Line{Case: facts})
	}
	for _, skip := range plan.Skipped {
		write(record.Line{Skip: &skip})
	}
	fmt.Fprintf(&text, "%sgoos: linux\ngoarch: amd64\npkg: synthetic\ncpu: %s\n", record.UnitLines(), host.Model)
	random := rand.New(rand.NewPCG(seed, 1))
	for range plan.Options.Count {
		for _, c := range plan.Cases {
			value := model(c.Name, float64(len(c.Workers))) * (0.98 + 0.04*random.Float64())
			fmt.Fprintf(&text, "Benchmark%s-8 \t1\t%.5g %s", c.Name, value, c.Name.Unit())
			switch unit := c.Name.SecondUnit(); unit {
			case "":
			case record.GBps:
				fmt.Fprintf(&text, "\t%.5g %s", 200*(1-100/(value+3)), unit)
			case record.CyclesPerLoad, record.CyclesPerInstruction:
				fmt.Fprintf(&text, "\t%.5g %s", value*GHz, unit)
			default:
				fmt.Fprintf(&text, "\t%.5g %s", value/GHz, unit)
			}
			writeQuiet(&text, c, model(c.Name, float64(len(c.Workers))), random)
			text.WriteByte('\n')
		}
		text.WriteString("PASS\n")
	}
	write(record.Line{End: &record.End{Planned: plan.Options.Count, Completed: plan.Options.Count}})
	return text.Bytes()
}

// writeQuiet gives one core's samples quiet figures a tenth better than usual, but for a few.
func writeQuiet(text *bytes.Buffer, c *measure.Case, usual float64, random *rand.Rand) {
	if len(c.Workers) > 1 {
		return
	}
	share := random.Float64()
	if share > 0.1 {
		value := usual * 1.1 * (0.999 + 0.002*random.Float64())
		perCycle := value / GHz
		if c.Name.Unit() == record.NsPerLoad || c.Name.Unit() == record.NsPerInstruction {
			value /= 1.1 * 1.1
			perCycle = value * GHz
		}
		fmt.Fprintf(text, "\t%.8g %s", value, c.Name.Unit().Quiet())
		if unit := c.Name.PerCycleUnit(); unit != "" {
			fmt.Fprintf(text, "\t%.5g %s", perCycle, unit.Quiet())
		}
	}
	fmt.Fprintf(text, "\t%.2f %s", share, record.QuietShare)
}

// Analyse returns what benchmark text amounts to.
func Analyse(t testing.TB, text []byte) *analysis.Result {
	t.Helper()
	result, err := analysis.OfText(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return result
}
