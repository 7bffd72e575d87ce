package hook

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

// RequestSteps returns the variable with which a hooked binary follows orders. It needs three more open
// files: one for its reports, one for the orders, and one that holds a [Clock]. The layout moves its stack and its heap.
func RequestSteps(layout int) string { return fmt.Sprint("RIDGELINE_STEPS=", layout) }

// Clock is the memory by which a binary that was prepared for pauses leaves them out of all its clocks.
type Clock struct{ paused, latest atomic.Int64 }

// AddPause takes two readings of CLOCK_MONOTONIC, while the process is stopped. It
// leaves out any part in which the process has still read the time, which must not go backwards.
func (c *Clock) AddPause(from, to int64) { c.paused.Add(max(0, to-max(from, c.latest.Load()))) }

// Report is what a binary says before it waits for an order: a [Begin], a [Step], [Chunks] or an [End].
type Report interface{ isReport() }

// Begin comes before a benchmark's first call. One that has sub-benchmarks or is skipped has no more reports.
type Begin struct {
	Name  string // with "Benchmark", and without -N
	Procs int
}

// Step is one call of a b.N function, or some iterations of a b.Loop. The first has one iteration.
type Step struct {
	Iterations int
	// Timed is by the benchmark's timer. Wall and CPU are the whole process's, and take in the set-up.
	Timed, Wall, CPU time.Duration
	// Bytes and Allocs are of this call, or of the whole loop so far.
	Bytes, Allocs uint64
	Collections   int
	Collector     time.Duration // its CPU time

	IsLoop, IsParallel, HasMetrics bool
	// Width is as in package quiet, just after it. It is 0 where there is no probe.
	Width float64
}

// Chunks is the answer to an order for some.
type Chunks []Chunk

// Chunk is a few iterations between two probes. Its Work is left for the caller, who ordered it.
type Chunk struct {
	quiet.Chunk
	Wall, CPU time.Duration
	// Preempted says that the system gave one of its threads' CPU to another.
	Preempted bool
	// Collecting says that the collector was at work in some of it.
	Collecting bool
}

// End comes before a benchmark's result line. It says which of the usual units the benchmark reports itself.
type End struct {
	OwnTime, OwnBytes, OwnAllocs bool
	// OwnIterations says that it changes b.N. Package testing goes on with it as usual, so its steps mean nothing.
	OwnIterations bool
}

func (Begin) isReport()  {}
func (Step) isReport()   {}
func (Chunks) isReport() {}
func (End) isReport()    {}

// ReadReport returns io.EOF after the last.
func ReadReport(r *bufio.Reader) (Report, error) {
	const mostChunks = 4096
	var chunks Chunks
	for len(chunks) <= mostChunks {
		line, err := r.ReadString('\n')
		if err != nil {
			return nil, err
		}
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch word {
		case "begin":
			var b Begin
			_, err = fmt.Sscan(rest, &b.Name, &b.Procs)
			return b, err
		case "step":
			var s Step
			_, err = fmt.Sscan(rest, &s.Iterations, &s.Timed, &s.Bytes, &s.Allocs, &s.Wall, &s.CPU, &s.Collections,
				&s.Collector, &s.IsLoop, &s.IsParallel, &s.HasMetrics, &s.Width)
			return s, err
		case "end":
			var e End
			_, err = fmt.Sscan(rest, &e.OwnTime, &e.OwnBytes, &e.OwnAllocs, &e.OwnIterations)
			return e, err
		case "chunks":
			return chunks, nil
		}
		var c Chunk
		if _, err := fmt.Sscan(rest, &c.Nanoseconds,
			&c.Before.GHzBefore, &c.Before.AddsPerNanosecond, &c.Before.GHzAfter,
			&c.After.GHzBefore, &c.After.AddsPerNanosecond, &c.After.GHzAfter,
			&c.Wall, &c.CPU, &c.Preempted, &c.Collecting); err != nil || word != "chunk" {
			break
		}
		chunks = append(chunks, c)
	}
	return nil, io.ErrUnexpectedEOF
}

// Verb is what an order asks for.
type Verb string

// The verbs. Any of them answers a [Begin] or an [End].
const (
	Run      Verb = "run"    // a step of that many iterations
	RunSplit Verb = "chunks" // chunks of that many, for that long
	Finish   Verb = "finish" // the result is that of the last step
)

// Order is the answer to a report.
type Order struct {
	Verb       Verb
	Iterations int
	Length     time.Duration
}

// Write sends it in one piece, which is how the binary reads it.
func (o Order) Write(w io.Writer) error {
	_, err := fmt.Fprintln(w, o.Verb, o.Iterations, int64(o.Length))
	return err
}
