// Package projection estimates what workloads would take on other hosts, from the profiles of those.
//
// Every estimate is a measured time, scaled by how the two hosts differ in what that time is spent on. Its range has
// the noise of the figures, each reading of the code that cannot be ruled out, and an allowance for the method.
package projection

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// The allowances, as how many times too high or too low a method may be. docs/accuracy.md has what they have been held to.
const (
	// sameKindError is between two hosts of one kind, whose neighbours and memory still differ.
	sameKindError = 1.1
	// roofError is for code that reaches another share of the roof there.
	roofError = 1.15
	// evidenceError is for what the model has no cost for, such as the predictor and the front end.
	evidenceError = 1.3
	// causesError also covers taking each cause to be all of its commonest kind.
	causesError = 1.35
	// kernelError is for system calls and locks, which depend on the kernel and the hypervisor.
	kernelError = 1.5
	// sharedCacheError is for L3, whose rates differ between two runs on one VM by far more than their intervals.
	sharedCacheError = 1.4
	// unknownCore is for a host without the Core family. Cores in use today differ about this much in what they do in a cycle.
	unknownCore = 1.5
	// olderKernel is for a library's code for narrower vectors. OpenBLAS's for SSE reaches two thirds of the share that its code for AVX2 does.
	olderKernel = 1.6
)

// notable is the share of a time from which a part can stand in the way of a projection.
const notable = 0.05

// Here is the label of the host that the workloads ran on.
const Here = "here"

// Host is one to project onto.
type Host struct {
	Label string
	*profile.Profile
}

// Request is what to project onto, and by what.
type Request struct {
	Hosts []Host
	// Prices is for an hour, by label.
	Prices   map[string]float64
	Evidence map[record.BenchmarkID]Evidence
}

// Method is how an estimate was made, as JSON spells it.
type Method string

// The methods.
const (
	Measured   Method = "measured"
	ByRoofs    Method = "roofs"
	ByEvidence Method = "evidence"
	ByCauses   Method = "causes"
	// ByCore is for a node that has no roof, or no work.
	ByCore Method = "core"
)

// Obstacle is a clause that says why there is no estimate.
type Obstacle string

// The obstacles. The zero value is none.
const (
	OtherArchitecture Obstacle = "it has another architecture, so the code would not be the same"
	LacksInstructions Obstacle = "it lacks vector instructions that the code uses, so the code would not be the same"
	OtherKernels      Obstacle = "only one of the two hosts has AVX2, so a library would run other kernels"
	OtherPath         Obstacle = "the code that was counted is not the code that was timed"
	NotOnTheCPU       Obstacle = "a node did not run on the CPU's own provider"
	MostlyWaits       Obstacle = "most of the time is in the kernel or in waits, which the suite does not measure"
	NoSource          Obstacle = "the input has no results of the suite from the host that the code ran on, so add that host's bench.txt"
	NoClock           Obstacle = "one of the two profiles has no clock, so use a whole `ridgeline run` of each host"
	NoCosts           Obstacle = "one of the two profiles lacks the costs of the core or of RAM, so use a whole `ridgeline run` of each host, without --quick"
	NoRoofThere       Obstacle = "one of the two profiles lacks a peak or a bandwidth that the roof needs"
	MostlyUnknown     Obstacle = "most of the time is in nodes whose work is not known"
	NothingKnown      Obstacle = "the code has neither a roof nor causes here"
)

// Estimate is a time on one host, in nanoseconds.
type Estimate struct {
	Host string
	Range
	Method   Method
	Withheld Obstacle
}

// Result holds an estimate for each host, in their order.
type Result struct {
	Hosts     []Host
	Workloads map[*placement.Workload][]Estimate
	Jobs      []*Job
	// Unplaced counts the benchmarks that have no estimate because they are no workloads.
	Unplaced int

	// nodes makes their estimates when they are wanted, since there can be very many.
	nodes map[*inference.Model][]func(*inference.Node) scaling
}

// Project returns nil for a request without hosts.
func Project(here *profile.Profile, workloads []*placement.Workload, models []*inference.Model, request Request) *Result {
	if len(request.Hosts) == 0 {
		return nil
	}
	r := &Result{
		Hosts: request.Hosts, Workloads: map[*placement.Workload][]Estimate{}, Unplaced: len(here.Benchmarks) - len(workloads),
		nodes: map[*inference.Model][]func(*inference.Node) scaling{},
	}
	// A heap profile has no time, and an empty loop does no job.
	workloads = slices.DeleteFunc(slices.Clone(workloads), func(w *placement.Workload) bool { return w.Nanos == 0 || w.Empty })
	from := sideOf(here)
	for _, host := range request.Hosts {
		p := pair{from, sideOf(host.Profile)}
		for _, w := range workloads {
			e := p.workload(w, request.Evidence[record.BenchmarkID{Package: w.Package, Name: w.Name}])
			r.Workloads[w] = append(r.Workloads[w], e.on(host, timeOf(w)))
		}
		for _, m := range models {
			r.nodes[m] = append(r.nodes[m], p.model(m))
		}
	}
	for _, m := range models {
		r.Jobs = append(r.Jobs, r.jobOfModel(m))
	}
	if len(workloads) > 0 {
		r.Jobs = append(r.Jobs, r.jobOfWorkloads(workloads))
	}
	for _, job := range r.Jobs {
		job.rank(request.Prices)
	}
	return r
}

// scaling is how many times as long something takes on another host, or why that is not known.
type scaling struct {
	factor   Range
	method   Method
	withheld Obstacle
}

func (s scaling) on(host Host, measured Range) Estimate {
	if s.withheld != "" {
		return Estimate{Host: host.Label, Withheld: s.withheld}
	}
	return Estimate{Host: host.Label, Range: measured.times(s.factor), Method: s.method}
}

// timeOf returns a workload's, with its interval.
func timeOf(w *placement.Workload) Range {
	unit := record.TimeUnit
	if w.Quiet {
		unit = string(record.QuietCycles)
	}
	return noiseOf(&w.Benchmark.Metric(unit).Summary).scaled(w.Nanos)
}

// OfNode returns the estimates for one call. It takes a nil result.
func (r *Result) OfNode(m *inference.Model, n *inference.Node) (estimates []Estimate) {
	if r == nil {
		return nil
	}
	measured := exactly(n.Nanos)
	if n.Low > 0 {
		measured = measured.or(n.Low, n.High)
	}
	for i, factorOf := range r.nodes[m] {
		estimates = append(estimates, factorOf(n).on(r.Hosts[i], measured))
	}
	return estimates
}

// Of takes a nil result too.
func (r *Result) Of(w *placement.Workload) []Estimate {
	if r == nil {
		return nil
	}
	return r.Workloads[w]
}

// obstacle returns what keeps any code that ran on some machines from being projected.
func (p pair) obstacle(ranOn record.Machines) Obstacle {
	there := architectureOf(p.to.delivered.Platform)
	isAnother := func(platform string) bool {
		return there != "" && architectureOf(platform) != "" && architectureOf(platform) != there
	}
	_, hasClocks := p.clock()
	switch here := p.from.delivered; {
	case slices.ContainsFunc(append(ranOn.Say(record.PlatformFact), here.Platform), isAnother):
		return OtherArchitecture
	case len(here.Cases) == 0 || len(ranOn.Differences(here.Machine())) > 0:
		return NoSource
	case !hasClocks:
		return NoClock
	}
	return ""
}

func (p pair) workload(w *placement.Workload, evidence Evidence) scaling {
	switch obstacle := p.obstacle(w.Benchmark.RanOn()); {
	case obstacle != "":
		return scaling{withheld: obstacle}
	case w.IsExplained() || w.OtherPath:
		return p.surveyed(w, evidence)
	case w.Roof == nil:
		return scaling{withheld: NothingKnown}
	case p.lacksInstructionsOf(w):
		return scaling{withheld: LacksInstructions}
	case p.vectors() == otherGeneration:
		return scaling{withheld: OtherKernels}
	}
	return p.declared(w)
}

func (p pair) model(m *inference.Model) func(*inference.Node) scaling {
	obstacle := p.obstacle(nil)
	if obstacle == "" && p.vectors() == otherGeneration {
		obstacle = OtherKernels
	}
	if obstacle != "" {
		return func(*inference.Node) scaling { return scaling{withheld: obstacle} }
	}
	return p.scaleFor(m).of
}
