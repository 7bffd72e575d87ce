package survey

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// kernelSamples stands for the time that sampling in user mode cannot see. How much there is was measured.
// Where it goes is a guess: that a page fault and a system call cost the same.
func (g *callGraph) kernelSamples(e *evidence, in *causes.Profile, faulting []causes.Sample,
	faults, runs float64) (samples []causes.Sample) {
	faultsInARun := faults / runs
	add := func(function string, callers causes.Stack, times float64) {
		samples = append(samples, causes.Sample{Stack: g.pseudo(function, callers), Count: times})
		// What the allocator or a lock has the kernel do is theirs.
		if !callers.HasMeasuredCause() {
			samples[len(samples)-1].Cause = record.System
		}
		samples[len(samples)-1].Fault = function == inFault
	}
	sampledFaults := countOf(faulting, nil)
	for _, s := range faulting {
		add(inFault, s.Stack, faultsInARun*s.Count/sampledFaults)
	}
	const draws = 8
	for _, counted := range g.code {
		for i := 0; i < draws && counted.Control == instr.SystemCall && counted.Executed > 0; i++ {
			add(inKernel, g.extend(causes.Stack{counted.At}), counted.Executed/draws)
		}
	}
	if len(g.code) == 0 || len(samples) == 0 { // the calls were not counted, so they get what the faults leave
		const faultNanos = 2000
		add(inKernel, nil, max(1, in.Kernel/runs/faultNanos-faultsInARun))
	}
	const usual, slowest, weighty = 1000, 10_000, 0.1 // the first two are nanoseconds
	events := countOf(samples, nil)
	switch each := in.Kernel / runs / events; {
	case each > slowest: // a few long ones may have it all
		add(inKernel, nil, events*(each/usual-1))
		if in.Kernel > weighty*in.CPU {
			e.notef("Its system calls and page faults take %.0f µs on average, so their number does not tell which "+
				"have the kernel's time, and most of that has no line. `strace -T` times each call.", each/1000)
		}
	case in.Kernel > weighty*in.CPU:
		e.notef("The kernel's time is measured as a whole. Its lines are estimated, by their number of calls and faults.")
	}
	user := max(in.CPU-in.Kernel, 1)
	scale := max(1, countOf(in.Samples, nil)) * in.Kernel / user / countOf(samples, nil)
	for i := range samples {
		samples[i].Count *= scale
	}
	return samples
}
