package measure

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/topology"
)

// Summarize counts a host's cores and caches.
func Summarize(host *topology.Host) *record.Topology {
	t := &record.Topology{Allowed: host.Allowed, Quota: host.Quota, AvailableMemory: host.AvailableMemory}
	packages, nodes := map[int]bool{}, map[int]bool{}
	for _, core := range host.Cores {
		packages[core.Package], nodes[core.Node] = true, true
		for len(t.Classes) <= core.Class {
			t.Classes = append(t.Classes, record.CoreClass{})
		}
		t.Classes[core.Class].Cores++
		t.Classes[core.Class].Threads += len(core.CPUs)
		t.Threads += len(core.CPUs)
		t.AllowedCores += min(1, len(cpulist.List(core.CPUs).Within(host.Allowed)))
	}
	t.Packages, t.Nodes = len(packages), len(nodes)
	instances := map[record.Cache]int{}
	for _, c := range host.Caches {
		instances[record.Cache{
			Level: c.Level, Kind: string(c.Kind), Size: c.Size, LineSize: c.LineSize,
			Sharing: len(c.CPUs), Confidence: string(c.Confidence),
		}]++
	}
	for c, n := range instances {
		c.Instances = n
		t.Caches = append(t.Caches, c)
	}
	slices.SortFunc(t.Caches, func(a, b record.Cache) int {
		return cmp.Or(a.Level-b.Level, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Size, b.Size),
			a.Sharing-b.Sharing, a.LineSize-b.LineSize, cmp.Compare(a.Confidence, b.Confidence))
	})
	return t
}

// Facts describes the run.
func (p *Plan) Facts() *record.Run {
	o := p.Options
	options := record.Options{
		Bench: o.Bench, Rounds: o.Count, SampleNanos: int64(o.SampleTime), Quick: o.Quick, Deep: o.Deep,
		CPU: *o.CPU, Budget: o.Budget, Latency: !o.SkipLatency, Kernels: o.Kernels, Caches: map[string]int64{},
		FastestRead: true, Incidental: p.incidental,
	}
	for _, policy := range o.Policies {
		options.Policies = append(options.Policies, string(policy))
	}
	for level, size := range o.Caches {
		options.Caches[string(level)] = size
	}
	return &record.Run{
		Timestamp: time.Now().UnixNano(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Compiler: runtime.Version(),
		Timer: team.TimerName, Processor: p.declared.Model, Model: processorModel(), Features: p.declared.Features,
		Options: options,
	}
}

// processorModel tells apart the generations that a cloud gives one name. On Arm it would depend on the core that asks.
func processorModel() string {
	if runtime.GOARCH != "amd64" || cpuid.CPU.Family == 0 {
		return ""
	}
	return fmt.Sprintf("%s family %d model %d", cpuid.CPU.VendorString, cpuid.CPU.Family, cpuid.CPU.Model)
}

// Facts describes as much of the case as the plan decides.
func (c *Case) Facts() *record.Case {
	first := c.Workers[0]
	facts := &record.Case{Benchmark: c.Name.String(), CPUs: c.cpus(), WorkingSet: first.Bytes, CacheShare: first.share}
	facts.Window = int64(first.window)
	for _, w := range c.Workers {
		facts.TotalSet += w.Bytes
		facts.PartlyL2 = facts.PartlyL2 || w.partlyL2()
	}
	return facts
}

func (s *Session) caseFacts(c *Case) *record.Case {
	facts, bound := c.Facts(), s.bound[c]
	facts.Kernel, facts.Portable, facts.Pinned = bound.kernel.Name, bound.kernel.Portable, s.team.Pinned(c.cpus())
	facts.WorkPerPass = bound.workPerPass
	if facts.WorkingSet == 0 {
		facts.DotLength = bound.kernel.DotLength
		return facts
	}
	facts.HugePages = true
	for _, w := range c.Workers {
		block := s.blocks[w.block()]
		facts.HugePages = facts.HugePages && block.Huge()
		facts.PageSize = min(cmp.Or(facts.PageSize, int64(block.PageSize)), int64(block.PageSize))
	}
	return facts
}
