package measure

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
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

	method
	slow       bool             // on a core of a slower class
	candidates []kernels.Kernel // the default first
}

func (c *Case) tier() record.Tier { return c.Name.Family.Row().Tier }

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
	// stopsEarly says that the user left the length of a sample open.
	stopsEarly bool
	incidental bool // as in record.Options
}

type planner struct {
	Plan
	host    *topology.Host // with the user's cache sizes
	cores   []usableCore
	working int // how many cores the quota lets work at once
	groups  map[roofline.Policy]group
	slow    map[roofline.Policy]bool
	pattern benchmatch.Pattern
	fitting map[task.Name][]kernels.Kernel
	offered []record.Name
}

// NewPlan plans a run on host. It refuses options that cannot be met.
func NewPlan(host *topology.Host, options Options) (*Plan, error) {
	p := &planner{
		Plan:    Plan{Options: options.withDefaults(), declared: host, stopsEarly: options.SampleTime == 0},
		fitting: map[task.Name][]kernels.Kernel{},
	}
	err := p.Options.validate()
	if err != nil {
		return nil, err
	}
	p.pattern, err = benchmatch.Compile(p.Options.Bench)
	if err != nil {
		return nil, err
	}
	p.host = withOverrides(host, options.Caches)
	p.cores, err = usableCores(p.host, options.CPU)
	if err != nil {
		return nil, err
	}
	p.Options.CPU = &p.cores[0].cpu
	p.working = withinQuota(len(p.cores), host.Quota)
	if err := p.formGroups(); err != nil {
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
	if err := p.whyEmpty(); err != nil {
		return nil, err
	}
	p.warn()
	return &p.Plan, nil
}

// selects reports whether the options ask for a case.
func (p *planner) selects(name record.Name) bool {
	if p.Options.SkipLatency && name.Unit() == record.NsPerLoad {
		return false
	}
	p.offered = append(p.offered, name)
	return p.pattern.Match(name.String())
}

// add plans a case if the options ask for it. If whyNot is not nil, the case is skipped for that reason.
func (p *planner) add(name record.Name, m method, workers []Worker, whyNot error) {
	if !p.selects(name) {
		return
	}
	switch fit := p.kernelsFor(m); {
	case whyNot != nil:
		p.skip(name, whyNot.Error())
	case len(fit) > 0:
		c := &Case{
			Name: name, Workers: workers, method: m, slow: p.slow[name.Policy],
			candidates: prefer(fit, m.preferred),
		}
		p.Cases = append(p.Cases, c)
	case len(kernelsOf(task.Clock)) == 0:
		p.skip(name, "this build for "+runtime.GOARCH+" has no assembly kernels, and plain Go cannot measure it")
	default:
		p.skip(name, "this CPU has no instructions for it")
	}
}

// addSkipped is add for a case that this host cannot have.
func (p *planner) addSkipped(name record.Name, whyNot error) {
	if p.selects(name) {
		p.skip(name, whyNot.Error())
	}
}

func kernelsOf(t task.Name) []kernels.Kernel { return kernels.For(kernels.Task(t)) }

func (p *planner) kernelsFor(m method) []kernels.Kernel {
	if m.builtIn != nil {
		return []kernels.Kernel{*m.builtIn}
	}
	return slices.Concat(p.kernelsOf(m.task), p.kernelsOf(m.byString))
}

// kernelsOf remembers its answers, because finding one can take a system call.
func (p *planner) kernelsOf(t task.Name) []kernels.Kernel {
	if _, known := p.fitting[t]; !known {
		p.fitting[t] = kernelsOf(t)
	}
	return p.fitting[t]
}

// prefer puts the default first.
func prefer(fit []kernels.Kernel, endings []string) []kernels.Kernel {
	for _, ending := range endings {
		if i := slices.IndexFunc(fit, func(k kernels.Kernel) bool { return strings.HasSuffix(k.Name, ending) }); i >= 0 {
			return slices.Concat(fit[i:i+1], fit[:i], fit[i+1:])
		}
	}
	return fit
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
			for _, k := range p.kernelsFor(c.method) {
				choices = append(choices, k.Name)
				if k.Name == pin.kernel {
					c.candidates = []kernels.Kernel{k}
				}
			}
		}
		if len(choices) == 0 {
			return fmt.Errorf("kernel choice %q matches none of the selected benchmarks", text)
		}
		slices.Sort(choices)
		if !slices.Contains(choices, pin.kernel) {
			return fmt.Errorf("kernel %q fits none of those benchmarks on this CPU: choose from %s",
				pin.kernel, join(slices.Compact(choices)))
		}
	}
	return nil
}

func (p *planner) warn() {
	p.Warnings = append(p.Warnings, p.host.Warnings...)
	if quota := p.host.Quota; quota > 0 && quota <= float64(len(p.cores)) {
		p.Warnings = append(p.Warnings,
			fmt.Sprintf("A cgroup quota allows %.3g CPUs' worth of time, so the physical policy uses %d of %d cores. "+
				"Samples are paced to stay within it; sustained work cannot exceed it.",
				quota, p.working, len(p.cores)))
	}
	var guessed []roofline.Level
	for _, level := range record.CacheLevels() {
		if c := p.host.CacheOf(p.cores[0].cpu, record.CacheNumber(level)); c != nil &&
			c.Confidence == topology.Fallback {
			guessed = append(guessed, level)
		}
	}
	if len(guessed) > 0 {
		p.Warnings = append(p.Warnings,
			fmt.Sprintf("The host declares no size for %s, so typical sizes stand in and a working set "+
				"may lie in another level. Give the real ones with --cache LEVEL=SIZE.", join(guessed)))
	}
}
