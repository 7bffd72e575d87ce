package hook

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

// kind is how the hook took a benchmark, as it spells that.
type kind string

const (
	inLoop   kind = "loop"  // b.Loop, cut between iterations
	inCalls  kind = "calls" // b.N, called once for each chunk
	parallel kind = "parallel"
	ownTime  kind = "own-time"
	long     kind = "long"
)

// Series is one process's chunks of one benchmark. Their work is in iterations.
type Series struct {
	kind kind
	// usualNanos is the time of an iteration in testing's own run.
	usualNanos float64
	// chunks holds those of the full size, less what a call costs besides its iterations.
	chunks     []chunk
	fixedShare float64 // that cost, as a share of a chunk
}

type chunk struct {
	quiet.Chunk
	wall, cpu  float64 // nanoseconds from probe to probe; cpu is the whole process's
	schedules  float64 // times that a goroutine began to run, as far as the runtime sampled them
	restarts   int     // of the timer, each of which stops the world in a usual run
	collecting bool
}

// Read returns what a hooked binary wrote, by benchmark: with "Benchmark", and without -N.
func Read(path string) (map[string]*Series, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(string(text))
}

func parse(text string) (map[string]*Series, error) {
	all := map[string]*Series{}
	var s *Series
	for line := range strings.Lines(text) {
		var err error
		if strings.HasPrefix(line, " ") && s != nil {
			var c chunk
			_, err = fmt.Sscan(line, &c.Work, &c.Nanoseconds,
				&c.Before.GHzBefore, &c.Before.AddsPerNanosecond, &c.Before.GHzAfter,
				&c.After.GHzBefore, &c.After.AddsPerNanosecond, &c.After.GHzAfter,
				&c.wall, &c.cpu, &c.schedules, &c.restarts, &c.collecting)
			s.chunks = append(s.chunks, c)
		} else {
			var name string
			var iterations, nanos float64
			s = &Series{}
			_, err = fmt.Sscan(line, &name, &s.kind, &iterations, &nanos)
			all[name], s.usualNanos = s, nanos/iterations
		}
		if err != nil {
			return nil, fmt.Errorf("the probe's record is damaged: %w", err)
		}
	}
	for _, s := range all {
		s.settle()
	}
	return all, nil
}

// settle leaves the chunks that stand for the benchmark's steady state.
func (s *Series) settle() {
	var size float64
	var singles, whole []float64
	for _, c := range s.chunks {
		size = max(size, c.Work)
	}
	for _, c := range s.chunks {
		switch c.Work {
		case size:
			whole = append(whole, c.Nanoseconds)
		case 1:
			singles = append(singles, c.Nanoseconds)
		}
	}
	var fixed float64
	const leastToCorrect = 8 // with fewer, an iteration's own spread would pass for the cost of a call
	if s.kind == inCalls && size >= leastToCorrect && len(singles) > 0 {
		// The lower quartiles are both from the faster moments.
		one, all := stats.Quantile(singles, 0.25), stats.Quantile(whole, 0.25)
		fixed = max(0, (size*one-all)/(size-1))
		s.fixedShare = fixed / all
	}
	// A loop's chunks may grow to the end, as its caches and predictors warm up.
	s.chunks = slices.DeleteFunc(s.chunks, func(c chunk) bool { return 2*c.Work <= size || !(c.Nanoseconds > fixed) })
	for i := range s.chunks {
		s.chunks[i].Nanoseconds -= fixed
	}
	if s.kind == inLoop {
		const warmUp = 5 // this part of it meets a cold process; calls have the usual run before them
		s.chunks = s.chunks[len(s.chunks)/warmUp:]
	}
}

// IterationsIn returns how many take that long at the median chunk's pace, or 0 if that is unknown.
func (s *Series) IterationsIn(d time.Duration) int {
	// Chunks that are faster still are of a benchmark that slows down as b.N grows.
	const mostStall = 10
	if len(s.chunks) < quiet.LeastChunks || s.fixedShare > mostFixedShare || meanNanos(s.chunks) < s.usualNanos/mostStall {
		return 0
	}
	const most = 1e9 // as in package testing
	return int(min(most, float64(d)/medianNanos(s.chunks)))
}

// Probes returns the chunks, for a gauge.
func (s *Series) Probes() []quiet.Chunk {
	chunks := make([]quiet.Chunk, len(s.chunks))
	for i, c := range s.chunks {
		chunks[i] = c.Chunk
	}
	return chunks
}
