package collect

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/source"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
	"github.com/ridgeline-go/ridgeline/topology"
)

// unfitForAName also has the dash, since a name that ends in one and digits is read as GOMAXPROCS.
var unfitForAName = regexp.MustCompile(`[^\pL\pN_.+]`)

// record makes evidence of the native runs.
func (r *Runs) record() {
	command := &evidence.Command{Name: unfitForAName.ReplaceAllString(filepath.Base(r.command.Args[0]), "_")}
	w := &evidence.Workload{Name: "Command/" + command.Name, Arch: runtime.GOARCH, Command: command}
	w.Timing.Header = fmt.Sprintf("goos: %s\ngoarch: %s\npkg:\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, topology.Detect().Model)
	p := &evidence.Sampled{Iterations: len(r.exits), Period: perfevent.SamplePeriod, Taken: r.onAll.Taken}
	for _, exit := range r.exits {
		w.Timing.Results = append(w.Timing.Results, fmt.Sprintf("Benchmark%s\t1\t%d %s", w.Name, exit.Elapsed, record.TimeUnit))
		command.UserTimes = append(command.UserTimes, exit.UserTime())
		faults, waits, preemptions := exit.Usage()
		p.PageFaults += faults
		p.Waits += waits
		p.Preemptions += preemptions
		p.Wall += exit.Elapsed
		p.User += exit.UserTime()
		p.Kernel += exit.SystemTime()
		p.Queued += exit.Queued
	}
	if r.stopped {
		command.StoppedAfter = r.command.For
	} else if !r.exits[0].Success() {
		command.Failure = r.exits[0].String()
	}
	table := &symbols.Table{}
	r.recorder, w.Profile = newRecorder(w, table, r.ownerOf(table, r.program()), sourcesOf(r.program())), p
	leaveOut(w, evidence.Profiling, r.refused)
	for _, run := range r.stacks {
		p.Samples = append(p.Samples, r.samplesOf(run.Running)...)
		p.Faulting = append(p.Faulting, r.samplesOf(run.Faulting)...)
	}
	p.Samples, p.Faulting = merged(p.Samples), merged(p.Faulting)
	if len(r.stacks) > 0 {
		command.Children, p.Lost = r.stacks[0].Children, r.stacks[0].Lost
	}
}

func (r *Runs) samplesOf(stacks []perfevent.Stack) (samples []evidence.Sample) {
	for _, s := range stacks {
		sample := evidence.Sample{Count: s.Count, InChild: s.InChild}
		for i, place := range s.Places {
			site := r.table.SiteAt(cmp.Or(place.File, madeAtRunTime), place.Offset)
			if i == 0 {
				r.addCode(r.place(site), site)
			} else { // a return address follows its call
				site = site.Plus(-1)
			}
			sample.Stack = append(sample.Stack, r.place(site))
		}
		samples = append(samples, sample)
	}
	return samples
}

// sourcesOf leaves out the files that are newer than a program.
func sourcesOf(program string) sourceFiles {
	info, err := os.Stat(program)
	return sourcesWhere(func(_ string, file *source.File) bool { return err == nil && !file.Modified.After(info.ModTime()) })
}

// madeAtRunTime stands for the file of a JIT's code.
const madeAtRunTime = "memory without a file"
