package explain

import (
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// kernelSamples stands for the time that sampling in user mode cannot see. How much there is was measured.
// Where it goes is a guess: that a page fault and a system call cost the same.
func (r *Report) kernelSamples(g *callGraph, in *causes.NativeRun, faulting []causes.Sample) (samples []causes.Sample) {
	runs, usual := max(1, in.Iterations), r.tuned.Profile.UsualCall
	faultsInARun := float64(r.Evidence.Profile.PageFaults) / runs
	add := func(function string, callers causes.Stack, times float64) {
		samples = append(samples, causes.Sample{Stack: g.pseudo(function, callers), Count: times})
		// What the allocator or a lock has the kernel do is theirs.
		if !r.classes.HasMeasuredCause(callers) {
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
	if len(g.code) == 0 || countOf(samples, nil) == 0 { // the calls were not counted, so they get what the faults leave
		add(inKernel, nil, max(1, in.Kernel/runs/usual-faultsInARun))
	}
	events, isWeighty := countOf(samples, nil), in.Kernel > r.tuned.Profile.Notable*in.CPU
	switch each := in.Kernel / runs / events; {
	case each > r.tuned.Profile.SlowCalls*usual: // a few long ones may have it all
		if add(inKernel, nil, events*(each/usual-1)); isWeighty {
			r.note(LongCalls{Each: time.Duration(each)})
		}
	case isWeighty:
		r.note(KernelShared{})
	}
	user := max(in.CPU-in.Kernel, 1)
	scale := max(1, countOf(in.Samples, nil)) * in.Kernel / user / countOf(samples, nil)
	for i := range samples {
		samples[i].Count *= scale
	}
	return samples
}
