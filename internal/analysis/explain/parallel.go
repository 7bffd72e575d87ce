package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/remedy"
	"github.com/ridgeline-go/ridgeline/internal/analysis/scaling"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// IsConcurrent reports whether it has work for several goroutines, and more than one CPU for them.
// The stacks of other languages do not tell their threads apart, so any such program may be.
func (r *Report) IsConcurrent() bool {
	p := r.Evidence.Profile
	if p == nil || p.Procs == 1 || r.Empty {
		return false
	}
	var all, elsewhere float64
	for _, s := range p.Samples {
		if all += float64(s.Count); isOfAnotherGoroutine(r.stackOf(s.Stack)) {
			elsewhere += float64(s.Count)
		}
	}
	return p.Parallel || r.Threads > 1 || elsewhere > r.tuned.Profile.Notable*all
}

// isOfAnotherGoroutine tells a stack that is neither the benchmark's own, nor a coroutine of that, nor the runtime's.
func isOfAnotherGoroutine(stack causes.Stack) bool {
	const deepest = 64 // frames, at which a profile cuts off the outer ones
	depth, outermost := 0, ""
	for _, frame := range stack.Frames {
		if depth++; strings.HasPrefix(frame.Function, "testing.(*B).runN") || frame.Function == "runtime.main" {
			return false
		} else if frame.Function != "runtime.corostart" && frame.Function != "runtime.goexit" {
			outermost = frame.Function
		}
	}
	return depth < deepest && !stack.IsBackground() && !strings.HasPrefix(outermost, "iter.Pull") && !strings.HasPrefix(outermost, "testing.")
}

// studyScaling also tells the profile which of its samples waited for another CPU.
func (r *Report) studyScaling(in *causes.NativeRun, host *Host) {
	w := r.Evidence
	for _, step := range []evidence.Step{evidence.Scaling, evidence.Addressing, evidence.Waiting} {
		if gap := w.GapIn(step); gap != nil {
			r.note(NotStudied{Step: step, Why: gap.Reason})
		}
	}
	if w.Parallel == nil {
		return
	}
	const beyondAnySharing = 100
	if points := w.Parallel.Points; stats.Median(points[len(points)-1].Nanos) > beyondAnySharing*stats.Median(points[0].Nanos) {
		r.note(NotStudied{Step: evidence.Scaling, Why: "on one CPU it takes under a hundredth of the time, so it must do other work there"})
		return
	}
	input := scaling.Input{Parallel: w.Parallel, Program: &w.Program, Profile: *in, StackOf: r.stackOf, IsBalanced: w.Profile.Parallel, Sleeps: float64(w.Profile.Waits)}
	if host != nil && host.Profile != nil {
		input.OfBandwidth, input.HostSpeedup = r.againstAllCores(host.Profile, w.Parallel.Points[len(w.Parallel.Points)-1].CPUs)
		r.moving = movingOn(host.Profile)
	}
	found := scaling.Study(input, r.tuned.Scaling)
	r.Scaling, r.Contests, in.SharesNothing = &found.Speedups, found.Contests, found.SharesNothing
	const apart = 1.3
	if times := found.Speedups.Points[len(w.Parallel.Points)-1].Nanos / r.Median(record.TimeUnit); max(times, 1/times) > apart && r.hadItsCPUs() {
		r.note(RoundsDiffer{Times: times})
	}
	if found.SharesNothing {
		return
	}
	stalled := map[site]evidence.Stack{}
	for landed, access := range found.Stalled {
		stalled[siteOf(&w.Program.Places[landed])] = access
	}
	for i, s := range in.Samples {
		place := r.places[s.Stack[0]]
		if place == nil || s.Cause != "" || r.classes.HasMeasuredCause(s.Stack) {
			continue
		}
		if access, hasWaited := stalled[siteOf(place)]; hasWaited {
			in.Samples[i].Stack, in.Samples[i].Cause = slices.Concat(r.stackOf(access), s.Stack[1:]), record.Contention
		}
	}
}

// hadItsCPUs tells a workload whose threads queued only for each other, or for a CPU to wake.
func (r *Report) hadItsCPUs() bool {
	p := r.Evidence.Parallel
	return p != nil && p.Points[len(p.Points)-1].Taken < r.tuned.Profile.Notable*float64(p.Points[len(p.Points)-1].CPUs)
}

// againstAllCores returns what [scaling.Input] wants of the host.
func (r *Report) againstAllCores(host *profile.Profile, cpus int) (ofBandwidth, speedup float64) {
	if bytes := r.Total.Bytes[roofline.RAM]; bytes > 0 && !r.Cut {
		if bandwidth := host.Bandwidth(roofline.RAM, &profile.Writes{Share: min(1, r.Total.Written[roofline.RAM]/bytes)}, cpus); bandwidth > 0 {
			ofBandwidth = bytes / r.Median(record.TimeUnit) / bandwidth
		}
	}
	peak := record.PeakOf(cmp.Or(record.MainDType(r.Total.Ops), roofline.Int64), "")
	if one := host.Rate(peak, 1); one > 0 && host.Limit(peak.Under(roofline.Physical)) != nil {
		speedup = host.Rate(peak, cpus) / one
	}
	return ofBandwidth, speedup
}

// movingOn returns zeros for a host on which that was not measured.
func movingOn(host *profile.Profile) remedy.Moving {
	shared, own := host.Find(record.Name{Family: record.Sharing, Kind: record.OneLine}), host.Find(record.Name{Family: record.Sharing, Kind: record.OwnLines})
	if shared == nil || own == nil {
		return remedy.Moving{}
	}
	return remedy.Moving{Shared: shared.Median, Own: own.Median}
}
