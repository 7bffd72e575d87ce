package hook

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// Anchor is the function whose address a [TimedStacks] gives.
const Anchor = "testing.rlProfileEnd"

// TimedStacks is what happened while one benchmark's timer ran.
type TimedStacks struct {
	Wall, User, Kernel time.Duration
	// Queued is how long its threads were ready and had no CPU, or 0 if that is unknown.
	Queued     time.Duration
	PageFaults int64
	// PeakBytes is the most memory that the process ever held, or 0 if that is unknown.
	PeakBytes int64
	// Spans is how often the timer was started.
	Spans, Iterations int
	Procs             int // GOMAXPROCS
	Parallel          bool
	Anchor            uint64
	Call              Call

	// UntimedBytes were allocated while the timer was stopped between iterations.
	UntimedBytes int64
	// Period is the CPU time between two samples of a thread, and Ended that of the threads which ended meanwhile. Only Linux tells those.
	Period, Ended time.Duration

	Samples []Sample
	// Dumps holds every goroutine at each of some moments.
	Dumps [][]Goroutine
}

// Unsampled returns the CPU time that threads had without their samples, by ending too soon.
func (p *TimedStacks) Unsampled() time.Duration {
	missing := p.User + p.Kernel
	for _, s := range p.Samples {
		missing -= time.Duration(s.Count) * p.Period
	}
	// The kernel also drops samples on a busy host, but of all code alike.
	return max(0, min(missing, p.Ended))
}

// Call is how a b.N function spends a call. For a b.Loop it is zero.
type Call struct {
	// From numbers the start of the timer with which the iterations begin. The one before the call is 0.
	From int
	// Untimed is its time before that and after the last stop.
	Untimed time.Duration
	// OfOne is the time of a call with one iteration, if From is 0 and so any set-up is timed.
	OfOne time.Duration
}

// IsTheHooks tells a function with which the hook takes a profile.
func IsTheHooks(function string) bool {
	return strings.HasPrefix(function, "runtime.rlCollect") || function == "testing.rlUsageNow" || function == "testing.rlSampleHeap"
}

// Sample is a stack that the profiler found a thread in, the innermost frame first.
type Sample struct {
	Count  int
	Frames []Frame
}

// Frame is a line of a function. One that is inlined shares its machine code with the next.
type Frame struct {
	Address        uint64 // within the instruction; 0 in a dump
	Inlined        bool
	Function, File string
	Line           int
}

// RequestProfile returns the environment in which a hooked binary profiles the one benchmark that
// it runs. That takes as long as -benchtime says, or is brief where the system gives 1,000 samples a second.
// Its first call has that many iterations. It empties the file at path.
func RequestProfile(path string, iterations int, brief time.Duration) (env []string, err error) {
	env = []string{"RIDGELINE_PROFILE=" + path, fmt.Sprintf("RIDGELINE_PROFILE_PLAN=%d %d", iterations, brief)}
	return env, os.WriteFile(path, nil, 0o666)
}

// ReadProfile returns nil if the benchmark never ran where the hook could see it.
func ReadProfile(path string) (*TimedStacks, error) {
	text, err := os.ReadFile(path)
	if err != nil || len(text) == 0 {
		return nil, err
	}
	return parseProfile(string(text))
}

func parseProfile(text string) (*TimedStacks, error) {
	p := &TimedStacks{}
	for line := range strings.Lines(text) {
		var err error
		switch word, rest, _ := strings.Cut(line, " "); {
		case word == "totals":
			_, err = fmt.Sscan(rest, &p.Wall, &p.User, &p.Kernel, &p.PageFaults, &p.Spans, &p.Iterations,
				&p.Procs, &p.Parallel, &p.Anchor, &p.PeakBytes, &p.Queued, &p.Call.From, &p.Call.Untimed, &p.Call.OfOne,
				&p.UntimedBytes, &p.Period, &p.Ended)
		case word == "sample":
			p.Samples = append(p.Samples, Sample{})
			_, err = fmt.Sscan(rest, &p.Samples[len(p.Samples)-1].Count)
		case word == "frame" && len(p.Samples) > 0:
			var f Frame
			_, err = fmt.Sscanf(rest, "%d %t %d %q %q", &f.Address, &f.Inlined, &f.Line, &f.Function, &f.File)
			s := &p.Samples[len(p.Samples)-1]
			s.Frames = append(s.Frames, f)
		default:
			var dump string
			_, err = fmt.Sscanf(line, "dump %q", &dump)
			p.Dumps = append(p.Dumps, parseDump(dump))
		}
		if err != nil {
			return nil, fmt.Errorf("the benchmark's profile is damaged: %w", err)
		}
	}
	return p, nil
}
