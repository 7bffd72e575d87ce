package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/host/cputime"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

const (
	// A point is a short run, in each of some rounds. Processes differ more than a longer run would gain.
	pointLength, mostRounds, leastRounds = 100 * time.Millisecond, 8, 3
	// scalingPatience ends the rounds, for each point. With the two runs below, 2 CPUs then take about 5 s.
	scalingPatience = 1500 * time.Millisecond
	// The addresses come from several processes, since each puts its objects elsewhere in their lines.
	addressesLength, addressesRuns = 800 * time.Millisecond, 4
	waitsLength                    = 300 * time.Millisecond
)

// cpuCounts returns 1, 2, 4 and so on, or else those of a list as --cpu takes it, up to most.
func cpuCounts(list string, most int) []int {
	counts := []int{1, most}
	for count := 2; list == "" && count < most; count *= 2 {
		counts = append(counts, count)
	}
	for word := range strings.SplitSeq(list, ",") {
		if count, err := strconv.Atoi(strings.TrimSpace(word)); err == nil && count < most {
			counts = append(counts, count)
		}
	}
	slices.Sort(counts)
	return slices.Compact(counts)
}

// load watches what other programs take of some CPUs.
type load struct {
	cpus   []int
	before cputime.Ticks
}

func watchLoad(cpus []int) load { return load{cpus, cputime.Read(os.DirFS("/"), cpus)} }

// taken returns how many of the CPUs that a program wanted were not to be had, given how many it kept busy itself.
func (l load) taken(wanted int, busy float64) float64 {
	others := max(0, cputime.Read(os.DirFS("/"), l.cpus).InUseSince(l.before)-busy)
	return min(max(0, float64(wanted-len(l.cpus))+others), float64(wanted))
}

// addRound keeps the mean of what was taken.
func addRound(p *evidence.Point, nanos, taken float64) {
	p.Nanos = append(p.Nanos, nanos)
	p.Taken = record.Tidy(p.Taken + (taken-p.Taken)/float64(len(p.Nanos)))
}

// StudyScaling times a profiled benchmark on fewer CPUs, and finds what its goroutines share. Each part that cannot be had leaves a gap.
func (b *Benchmark) StudyScaling(ctx context.Context) error {
	const shareOfTimeLeft = 2
	counts := cpuCounts(b.timed.CPUList(), b.Profile.Procs)
	oneRun := b.untimed + 2*b.each(b.profiled.Wall) + pointLength
	if time.Duration(shareOfTimeLeft*(len(counts)+2))*oneRun > b.timeLeft(ctx) {
		leaveOut(b.Workload, evidence.Scaling, errors.New("there was no time to run it on fewer CPUs; raise --max-time"))
		return nil
	}
	b.Parallel = &evidence.Parallel{}
	b.Progress(b.label + ": timing it on fewer CPUs")
	err := b.whyEnded(ctx, b.timeOn(ctx, counts))
	if err != nil {
		// It may be written for several CPUs only, which is no failure of its survey.
		b.Parallel = nil
		leaveOut(b.Workload, evidence.Scaling, err)
		return ctx.Err()
	}
	b.Progress(b.label + ": looking for what its goroutines share")
	leaveOut(b.Workload, evidence.Addressing, b.whyEnded(ctx, b.findAddresses(ctx)))
	leaveOut(b.Workload, evidence.Waiting, b.whyEnded(ctx, b.findWaits(ctx)))
	b.nameSubjects()
	return ctx.Err()
}

// flagsFor keeps a number of iterations that the user has fixed.
func (b *Benchmark) flagsFor(length time.Duration) gotest.Flags {
	flags := b.timed.Alone(b.side)
	if flags.BenchTime.Iterations == 0 {
		flags.BenchTime.Length = length
	}
	return flags
}

func (b *Benchmark) timeOn(ctx context.Context, counts []int) error {
	points := make([]evidence.Point, len(counts))
	patience := min(time.Duration(len(counts))*scalingPatience, b.timeLeft(ctx)/4)
	for round, start := 0, time.Now(); round < mostRounds; round++ {
		if spent := time.Since(start); round > 0 && spent > patience && (round >= leastRounds || spent > b.timeLeft(ctx)/4) {
			break
		}
		for i, cpus := range counts {
			load := watchLoad(b.Machine.Allowed)
			nanos, busy, err := b.timeOnce(ctx, cpus)
			if err != nil {
				return fmt.Errorf("with a GOMAXPROCS of %d, %w", cpus, err)
			}
			points[i].CPUs = cpus
			addRound(&points[i], nanos, load.taken(cpus, busy))
		}
	}
	b.Parallel.Points = points
	return nil
}

// timeOnce also sets the variable, since package testing takes its own flag too late for a b.Loop.
func (b *Benchmark) timeOnce(ctx context.Context, cpus int) (nanos, busyCores float64, err error) {
	// Code that spins for another goroutine can take for ever on one CPU.
	const hung = 50
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second+hung*(b.untimed+b.each(b.profiled.Wall)))
	defer cancel()
	binary, flags := b.binary, b.flagsFor(max(pointLength, b.timed.ShortestRun()))
	flags.CPU = strconv.Itoa(cpus)
	binary.Env = slices.Concat(binary.Env, []string{"GOMAXPROCS=" + flags.CPU}, hook.RequestSpreading())
	result, err := binary.Run(ctx, flags.Args()...)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return 0, 0, errors.New("it does not end")
	case err != nil:
		return 0, 0, err
	case len(result.Others) == 0 || !slices.ContainsFunc(result.Others[0].Values(record.TimeUnit), record.IsAmount):
		return 0, 0, errors.New("it gave no time")
	}
	return slices.Max(result.Others[0].Values(record.TimeUnit)), result.BusyCores, nil
}

func (b *Benchmark) findAddresses(ctx context.Context) error {
	if err := b.describeBinary(ctx); err != nil {
		return err
	}
	path, binary, runs := filepath.Join(b.scratch.Dir, "spans"), b.binary, addressesRuns
	if b.untimed+2*b.each(b.profiled.Wall) > addressesLength/addressesRuns {
		runs = 1
	}
	request, err := hook.RequestSpans(path)
	if err != nil {
		return err
	}
	binary.Env = slices.Concat(binary.Env, request, hook.RequestSpreading())
	var spans hook.Spans
	var failure error
	run := func() (pid int) {
		flags := b.flagsFor(addressesLength / time.Duration(runs))
		_, err := binary.Watch(ctx, gotest.Watcher{Started: func(p process.Running) { pid = p.PID }}, flags.Args()...)
		spans, failure = hook.ReadSpans(path), cmp.Or(failure, err)
		return pid
	}
	length := max(addressesLength, 2*b.each(b.profiled.Wall)) * time.Duration(b.Profile.Procs)
	err = b.sampleAddresses(b.Collector, runs, length, run, func(at time.Duration) bool { return !b.build.IsHooked() || spans.Hold(at) })
	if failure != nil {
		b.Parallel.Memory = nil
		return fmt.Errorf("run alone for its addresses, %w", failure)
	}
	return err
}

// findWaits takes the runtime's block profile, which has the waiters, and its mutex profile, which has the holders.
func (b *Benchmark) findWaits(ctx context.Context) error {
	paths := [...]string{filepath.Join(b.scratch.Dir, "block"), filepath.Join(b.scratch.Dir, "mutex")}
	result, err := b.binary.Run(ctx, append(b.flagsFor(waitsLength).Args(), "-test.blockprofile="+paths[0], "-test.mutexprofile="+paths[1])...)
	if err != nil {
		return fmt.Errorf("run alone for its waits, %w", err)
	}
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		p, err := profile.ParseData(data)
		if err != nil {
			return fmt.Errorf("its profile of waits: %w", err)
		}
		for _, s := range p.Sample {
			frames := framesOf(s.Location)
			if len(s.Value) < 2 || len(frames) == 0 || s.Value[1] <= 0 {
				continue
			}
			b.Parallel.Waits = append(b.Parallel.Waits,
				evidence.Wait{Stack: b.stackOf(frames, b.biasOf(s.Location[0])), Time: time.Duration(s.Value[1]), Holds: i == 1})
		}
	}
	b.Parallel.WaitsWall = result.Elapsed
	return nil
}

// biasOf returns how far the program lay from where its file has it.
func (b *Benchmark) biasOf(at *profile.Location) uint64 {
	if at.Mapping == nil {
		return 0
	}
	return at.Address - b.Target.table.SiteAt(b.binary.Path, at.Address-at.Mapping.Start+at.Mapping.Offset).Address
}
