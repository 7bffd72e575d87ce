package measure

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// Case is one benchmark.
type Case struct {
	Name    record.Name
	Workers []Worker

	slow       bool // on a core of a slower class
	task       kernels.Task
	candidates []kernels.Kernel // the default first
}

func (c *Case) cpus() []int {
	cpus := make([]int, len(c.Workers))
	for i, w := range c.Workers {
		cpus[i] = w.CPU
	}
	return cpus
}

// Plan is what a run will measure, and what it will not.
type Plan struct {
	Options  Options // with the defaults, the CPU and the budget filled in
	Cases    []*Case
	Skipped  []record.Skip
	Warnings []string

	declared *topology.Host
}

type planner struct {
	Plan
	host    *topology.Host // with the user's cache sizes
	seats   []seat
	working int // how many seats the quota lets work at once
	crews   map[roofline.Policy]crew
	slow    map[roofline.Policy]bool
	pattern benchmatch.Pattern
	fitting map[kernels.Task][]kernels.Kernel
	offered []record.Name
}

// NewPlan plans a run on host. It refuses options that cannot be met.
func NewPlan(host *topology.Host, options Options) (*Plan, error) {
	p := &planner{Plan: Plan{Options: options.withDefaults(), declared: host}, fitting: map[kernels.Task][]kernels.Kernel{}}
	err := p.Options.validate()
	if err != nil {
		return nil, err
	}
	if p.pattern, err = benchmatch.Compile(p.Options.Bench); err != nil {
		return nil, err
	}
	p.host = withOverrides(host, options.Caches)
	if p.seats, err = seats(p.host, options.CPU); err != nil {
		return nil, err
	}
	p.Options.CPU = &p.seats[0].cpu
	p.working = withinQuota(len(p.seats), host.Quota)
	if err := p.formCrews(); err != nil {
		return nil, err
	}
	p.planFamilies()
	if len(p.Cases)+len(p.Skipped) == 0 {
		return nil, p.noMatch()
	}
	if err := p.pinKernels(); err != nil {
		return nil, err
	}
	p.fitBudget()
	if len(p.Cases) == 0 {
		return nil, fmt.Errorf("nothing can be measured: %s is skipped because %s", p.Skipped[0].Benchmark, p.Skipped[0].Reason)
	}
	p.warn()
	return &p.Plan, nil
}

// add plans a case if the pattern selects it. An obstacle skips it.
func (p *planner) add(name record.Name, task kernels.Task, workers []Worker, obstacle error) {
	p.offered = append(p.offered, name)
	if !p.pattern.Match(name.String()) {
		return
	}
	if _, known := p.fitting[task]; !known {
		if p.fitting[task] = kernels.For(task); task == atomicTask {
			p.fitting[task] = atomicKernel()
		}
	}
	if task == chaseTask {
		workers = chasing(workers)
	}
	switch {
	case obstacle != nil:
		p.skip(name, obstacle.Error())
	case len(p.fitting[task]) > 0:
		p.Cases = append(p.Cases, &Case{Name: name, Workers: workers, slow: p.slow[name.Policy], task: task, candidates: preferred(name, p.fitting[task])})
	case len(kernels.For(clockTask)) == 0:
		p.skip(name, "this build for "+runtime.GOARCH+" has no assembly kernels, and plain Go cannot measure it")
	default:
		p.skip(name, "this CPU has no instructions for it")
	}
}

// preferred makes several streams the default at RAM, where they are seldom slower
// than one and noise can hide their win from a short trial.
func preferred(name record.Name, fit []kernels.Kernel) []kernels.Kernel {
	streams := 2
	if name.Mode == record.Read || name.Family != record.Memory {
		streams = 4
	}
	i := slices.IndexFunc(fit, func(k kernels.Kernel) bool { return k.Streams == streams })
	if i >= 0 && inRAM(name) {
		return slices.Concat(fit[i:i+1], fit[:i], fit[i+1:])
	}
	return fit
}

// chasing returns the workers with a chase in each one's memory.
func chasing(workers []Worker) []Worker {
	workers = slices.Clone(workers)
	for i := range workers {
		workers[i].chased = true
	}
	return workers
}

func (p *Plan) skip(name record.Name, reason string) {
	p.Skipped = append(p.Skipped, record.Skip{Benchmark: name.String(), Reason: reason})
}

func (p *planner) noMatch() error {
	var examples strings.Builder
	for i, name := range p.offered {
		if i == 0 || name.Family != p.offered[i-1].Family {
			examples.WriteString("\n  " + name.String())
		}
	}
	return fmt.Errorf("the pattern %q matches no benchmark. Each part between slashes matches the same part "+
		"of a name, so write Memory//policy=single to pass over the level. With these options the names look like:%s",
		p.Options.Bench, &examples)
}

// pinKernels applies each choice to the cases that it matches and the kernel fits.
func (p *planner) pinKernels() error {
	for _, text := range p.Options.Kernels {
		pin, err := parsePin(text)
		if err != nil {
			return err
		}
		var choices []string
		for _, c := range p.Cases {
			if !pin.cases.MatchString(c.Name.String()) {
				continue
			}
			for _, k := range p.fitting[c.task] {
				choices = append(choices, k.Name)
				if k.Name == pin.kernel {
					c.candidates = []kernels.Kernel{k}
				}
			}
		}
		if len(choices) == 0 {
			return fmt.Errorf("kernel choice %q matches none of the selected benchmarks", text)
		}
		if slices.Sort(choices); !slices.Contains(choices, pin.kernel) {
			return fmt.Errorf("kernel %q fits none of those benchmarks on this CPU: choose from %s", pin.kernel, join(slices.Compact(choices)))
		}
	}
	return nil
}

func (p *planner) warn() {
	p.Warnings = append(p.Warnings, p.host.Warnings...)
	if quota := p.host.Quota; quota > 0 && quota <= float64(len(p.seats)) {
		p.Warnings = append(p.Warnings, fmt.Sprintf("A cgroup quota allows %.3g CPUs' worth of time, so the physical policy uses %d of %d cores. "+
			"Samples are paced to stay within it; sustained work cannot exceed it.", quota, p.working, len(p.seats)))
	}
	var guessed []roofline.Level
	for _, level := range record.Levels()[:3] {
		if c := p.host.CacheOf(p.seats[0].cpu, record.CacheNumber(level)); c != nil && c.Confidence == topology.Fallback {
			guessed = append(guessed, level)
		}
	}
	if len(guessed) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The host declares no size for %s, so typical sizes stand in and a working set "+
			"may lie in another level. Give the real ones with --cache LEVEL=SIZE.", join(guessed)))
	}
}

// sampleTime is shorter for the families that only add detail to the roof.
func (p *Plan) sampleTime(c *Case) time.Duration {
	switch family := c.Name.Family; {
	case family.IsMain():
		return p.Options.SampleTime
	case family.IsDeep():
		return max(minSampleTime, p.Options.SampleTime/4)
	case family == record.Sweep:
		return max(minSampleTime, p.Options.SampleTime/14)
	}
	return max(minSampleTime, p.Options.SampleTime/6)
}

// Estimate returns about how long the run will take, from its samples, their
// warm-ups, the trials, and the touching and linking of memory at a slow host's pace.
func (p *Plan) Estimate() time.Duration {
	const bytesPerNanosecond, nanosPerLinkedByte, perSample = 10, 2, 500 * time.Microsecond
	var total time.Duration
	var largest int64
	t := p.trial()
	for _, c := range p.Cases {
		sample, first := p.sampleTime(c)+warmTime(c)+perSample, c.Workers[0]
		if c.primed() {
			sample *= 2
		}
		if !inRAM(c.Name) {
			sample += time.Duration(first.Bytes / int64(max(1, first.line/64)) * 2 / bytesPerNanosecond)
		}
		total += time.Duration(p.Options.Count) * sample
		if len(c.candidates) > 2 && c.Name.Family.IsMain() {
			total += time.Duration(t.heats*len(c.candidates)+3*t.finals) * t.duration * 3 / 2
		}
	}
	for _, b := range (layout{}).with(p.Cases...) {
		largest = max(largest, b.size())
	}
	return total + time.Duration(largest*nanosPerLinkedByte)
}

// Forecast says what the run is about to do.
func (p *Plan) Forecast() string {
	return fmt.Sprintf("Measuring %d cases in %d rounds, which should take about %v.", len(p.Cases), p.Options.Count, p.Estimate().Round(time.Second))
}
