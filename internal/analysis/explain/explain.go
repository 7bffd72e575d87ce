// Package explain says why a workload takes as long as it does, from a survey's evidence alone.
//
// It decodes the instructions that were counted, adds up their operations and bytes, and makes one profile of the samples.
// Package causes splits the time by those. It reads no file and no clock, so the same evidence always gives the same result.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/remedy"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Report is one workload's explanation.
type Report struct {
	// Survey has no notes yet: those are the words for Caveats.
	record.Survey
	Caveats  []Caveat
	Evidence *evidence.Workload
	// Total is all that was counted in an iteration.
	Total   record.Part
	Threads int
	// HasCompany says that it proved to keep several threads at work, so that its quiet figures do not hold.
	HasCompany bool
	// MissedWork says that some of what was timed was not counted, so that no gate may go by its instructions.
	MissedWork bool
	// MissedSeldomWork says that a longer count may meet that work.
	MissedSeldomWork bool
	// RunsDiffer says that a command's first run is unlike the others, so that there is nothing to explain.
	RunsDiffer bool
	// Problem is why its counts could not be used.
	Problem error

	*program
	tuned       *tuning.Parameters
	timed       *benchtext.Series
	explanation *causes.Explanation // nil without a profile
	moving      remedy.Moving
}

// Explain takes all the workloads of a file.
func Explain(file *evidence.File, tuned *tuning.Parameters) (reports []*Report, err error) {
	host, err := HostOf(file.Host, tuned)
	if err != nil {
		return nil, err
	}
	for _, w := range file.Workloads {
		report, err := Workload(w, host, tuned)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.Name, err)
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// Workload explains one. With a nil host it estimates no cause, which is quick, and shows what more is to be collected.
func Workload(w *evidence.Workload, host *Host, tuned *tuning.Parameters) (*Report, error) {
	text, err := benchtext.Parse(strings.NewReader(w.Timing.Header + strings.Join(w.Timing.Results, "\n") + "\nPASS\n"))
	if err != nil {
		return nil, err
	}
	if len(text.Others) == 0 || len(text.Others[0].Values(record.TimeUnit)) == 0 {
		return nil, errors.New("it gave no ns/op, which a survey needs")
	}
	r := &Report{Evidence: w, Threads: 1, program: newProgram(w, tuned.Code), tuned: tuned, timed: text.Others[0]}
	r.Benchmark, r.Parts, r.Uncounted = w.Name, []record.Part{}, true
	if w.Command != nil {
		r.describeCommand()
	}
	if !r.RunsDiffer {
		r.readCounts()
		r.Total = tally(r.code, r.limits)
		r.splitTime(host)
		r.describe()
	}
	return r, nil
}

// Median returns that of the timed runs in a unit, or 0.
func (r *Report) Median(unit string) float64 { return stats.Median(r.timed.Values(unit)) }

// quiet returns the median of a quiet unit, or 0.
func (r *Report) quiet(unit record.Unit) float64 {
	if r.HasCompany {
		return 0
	}
	return r.Median(string(unit))
}

// nanos returns an iteration's time, quiet if it can be.
func (r *Report) nanos() float64 { return cmp.Or(r.quiet(record.QuietTime), r.Median(record.TimeUnit)) }

// Failed reports whether the workload failed, or a step of its survey.
func (r *Report) Failed() bool {
	w := r.Evidence
	return r.Problem != nil || w.Command != nil && w.Command.Failure != "" ||
		slices.ContainsFunc(w.Gaps, func(g evidence.Gap) bool { return g.Failed })
}

func (r *Report) note(caveat Caveat) { r.Caveats = append(r.Caveats, caveat) }

func (r *Report) splitTime(host *Host) {
	w, gap := r.Evidence, r.Evidence.GapIn(evidence.Profiling)
	if gap != nil || w.Profile == nil {
		if w.Command != nil && w.Profile != nil {
			r.Threads = r.commandThreads(nil)
			p := w.Profile
			r.studyScaling(&causes.NativeRun{Wall: float64(p.Wall), CPU: float64(p.User + p.Kernel)}, host)
		}
		r.note(NotSampled{Why: cmp.Or(gap, &evidence.Gap{Reason: "its evidence has no profile"}).Reason, Counted: !r.Uncounted})
		return
	}
	in := causes.Input{NativeRun: r.profile(), Code: instructionsOf(r.code)}
	r.Threads, r.HasCompany = in.Threads, in.Threads > 1 && w.Command == nil && w.Timing.WhyPlain == ""
	if r.Empty = r.isEmptyLoop(); r.Empty {
		return
	}
	r.studyScaling(&in.NativeRun, host)
	if share := float64(w.Profile.Unsampled) / in.CPU; share > r.tuned.Profile.Notable {
		r.note(ThreadsEndSoon{Share: min(1, share)})
		return
	}
	if len(in.Samples) == 0 && len(in.Waits) == 0 {
		r.note(TooBrief{})
		return
	}
	if len(r.code) > 0 && !r.Cut {
		r.findMissedWork(in.Samples)
		if host != nil {
			in.Core = r.coreOn(host)
		}
	}
	r.chooseTime(&in)
	if width := w.Timing.Width; in.Core != nil && !in.Quiet && width > 0 {
		const half = 2 // is the least that a core gives one of its two threads
		in.Narrowed = min(in.Core.PerCycle[record.Adds]/width, half)
	}
	if in.Narrowed > 1+r.tuned.Profile.Notable {
		r.note(SharedCore{Times: in.Narrowed})
	}
	if r.explanation = causes.Explain(in, r.tuned); r.explanation == nil {
		r.note(TooBrief{})
		return
	}
	r.noteQueueing(r.explanation.QueuedShare(), in.Threads)
	if saved := 1 - r.explanation.IterationNanos()/r.nanos(); in.Core != nil && saved > 2*r.tuned.Profile.Notable {
		r.note(BestMoments{Saved: saved})
	}
}

// noteQueueing blames other programs for no more than they were seen to take, since threads also queue behind the collector's.
func (r *Report) noteQueueing(share float64, threads int) {
	switch ofOthers := min(share, r.Evidence.Profile.Taken/float64(threads)); {
	case ofOthers > r.tuned.Profile.Notable:
		r.note(OffTheCPU{Share: ofOthers})
	case share > r.tuned.Profile.Notable && threads == 1: // with more, the scaling tells of it
		r.note(Queued{Share: share})
	}
}

// chooseTime takes the quiet time, or else that of the best moments, which come nearest to the core that the model has.
func (r *Report) chooseTime(in *causes.Input) {
	in.Nanos, in.Cycles = r.nanos(), r.quiet(record.QuietCycles)
	if in.Quiet = in.Cycles > 0; in.Quiet {
		return
	}
	ghz := cmp.Or(in.Core, &pipeline.Core{GHz: 1}).GHz
	in.Cycles = slices.Min(r.timed.Values(record.TimeUnit)) * ghz
	if fastest := r.Evidence.Timing.FastestCycles; in.Core != nil && fastest > 0 && !r.HasCompany {
		in.Cycles = fastest
	}
	in.Nanos = in.Cycles / ghz
}

// describe fills the survey in.
func (r *Report) describe() {
	if len(r.code) > 0 {
		r.describeCounts()
	}
	if r.Empty {
		return
	}
	r.findParts()
	r.findFunctions()
	sites := r.readSites()
	r.Sites = publishSites(sites)
	if r.explanation == nil {
		return
	}
	lines := r.readLines()
	r.Listing = lines.listing()
	r.noteDependency()
	r.Lines, r.Model = r.explanation.HotLines(), r.explanation.Model()
	findings := r.explanation.Findings()
	for _, f := range findings {
		switch f.Cause {
		case record.Allocation:
			f.Decisions = r.escapesAt(f.Blame)
		case record.Issue, record.Dependency:
			if f.Within == "" {
				f.Decisions = r.decisionsIn(r.codeOf(f.Blame.Region()))
			}
		}
		r.Causes = append(r.Causes, f.Finding)
	}
	r.findRemedies(lines, sites, findings)
}

func (r *Report) describeCounts() {
	r.Instructions, r.Writes, r.Numeric = r.Total.Instructions, r.Total.Writes, r.Total.Numeric
	if r.Command == "" && slices.ContainsFunc(r.code, func(in *instruction) bool { return in.Function() == "syscall.forkExec" }) {
		r.MissedWork = true
		r.note(StartsProcesses{})
	}
	r.compareWithDeclared()
	if r.Threads > 1 {
		r.note(OneCoresCaches{Threads: r.Threads})
	}
}

// compareWithDeclared points out where the benchmark's own roofline.Work is off.
func (r *Report) compareWithDeclared() {
	compare := func(unit string, counted, tolerance float64) {
		if declared := r.Median(unit); declared > 0 && math.Abs(counted/declared-1) > tolerance {
			r.note(Misdeclared{Unit: unit, Declared: declared, Counted: counted})
		}
	}
	for _, dtype := range record.AllDTypes() {
		compare(dtype.Unit(), r.Total.Ops[dtype], 0.01)
	}
	for _, level := range record.Levels() {
		compare(level.Unit(), r.Total.Bytes[level], 0.1)
	}
}
