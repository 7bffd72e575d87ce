package survey

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// site is an instruction in an object file.
type site struct {
	object  string
	address uint64
}

// events is what happened at a site. Misses and write-backs are the simulated last-level cache's.
type events struct{ executed, reads, writes, readMisses, writeBacks float64 }

func (e *events) add(other events) {
	e.executed += other.executed
	e.reads += other.reads
	e.writes += other.writes
	e.readMisses += other.readMisses
	e.writeBacks += other.writeBacks
}

// trace is one run under callgrind.
type trace struct {
	timed    map[site]*events // while the benchmark's timer ran
	anywhere map[site]bool
	spans    int // how often the timer was started and stopped
	running  bool
	landmarks
}

// counts holds a trace for each simulated cache.
type counts struct {
	traces     []*trace
	iterations float64
}

// count runs once for each cache, because callgrind counts write-backs from its last level only.
func (s *surveyor) count(ctx context.Context, name string, iterations int) (counts, error) {
	c, errs := counts{make([]*trace, len(s.caches)), float64(iterations)}, make([]error, len(s.caches))
	var runs sync.WaitGroup
	free := make(chan struct{}, runtime.GOMAXPROCS(0))
	// The largest cache goes first, as it may need a second run.
	for i, simulated := range slices.Backward(s.caches) {
		free <- struct{}{}
		runs.Go(func() {
			defer func() { <-free }()
			c.traces[i], errs[i] = s.steadyTrace(ctx, name, iterations, simulated)
		})
	}
	runs.Wait()
	return c, cmp.Or(errs...)
}

// steadyTrace corrects for what the set-up left in the cache, which can add up
// to the cache's size to the write-backs. Where that matters, a run of twice
// the length less the first leaves the traffic of the steady state.
func (s *surveyor) steadyTrace(ctx context.Context, name string, iterations int, last cache) (*trace, error) {
	const tolerance = 0.01
	first, err := s.trace(ctx, name, iterations, last)
	if err != nil {
		return nil, err
	}
	var total events
	for _, e := range first.timed {
		total.add(*e)
	}
	doubt := min(float64(last.sets*last.ways), total.writeBacks, total.writes)
	traffic := total.readMisses + total.writeBacks
	if doubt < tolerance*traffic || traffic < float64(last.sets*last.ways) {
		return first, nil
	}
	second, err := s.trace(ctx, name, 2*iterations, last)
	if err != nil {
		return nil, err
	}
	for at, e := range first.timed {
		if longer := second.timed[at]; longer != nil {
			e.readMisses, e.writeBacks = max(0, longer.readMisses-e.readMisses), max(0, longer.writeBacks-e.writeBacks)
		}
	}
	return first, nil
}

const timerMethod = "testing.(*B)."

// Starting, stopping or resetting a running timer reads the memory statistics.
// This function does that on the system stack. The timer's own methods would not
// do as triggers: they switch stacks, and callgrind then misses their next call.
const dumpTrigger = "runtime.readmemstats_m"

// landmarks are the entries of the functions that show what became of the timer.
type landmarks struct{ reset, start, stop, trigger site }

// trace has callgrind write its counts out whenever the timer is touched, so
// that only the timed instructions count, and no set-up.
func (s *surveyor) trace(ctx context.Context, name string, iterations int, last cache) (*trace, error) {
	dir, err := os.MkdirTemp(s.scratch.Dir, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "out")
	counted := s.binary
	counted.Under = []string{
		"valgrind", "-q", "--vgdb=no", "--tool=callgrind", "--fair-sched=yes",
		"--callgrind-out-file=" + strings.ReplaceAll(output, "%", "%%"),
		"--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no",
		"--cache-sim=yes", "--simulate-wb=yes",
		// A tiny first level lets the last one see nearly every access.
		fmt.Sprintf("--D1=%d,2,%d", 4*last.line, last.line), fmt.Sprintf("--I1=32768,8,%d", last.line),
		fmt.Sprintf("--LL=%d,%d,%d", last.size(), last.ways, last.line),
		"--dump-before=" + dumpTrigger,
	}
	counted.Env = []string{
		countingVariable + "=1",
		"GODEBUG=" + strings.TrimPrefix(os.Getenv("GODEBUG")+",asyncpreemptoff=1", ","),
	}
	result, err := counted.Run(ctx, gotest.Args(gotest.Only(name), fmt.Sprintf("%dx", iterations))...)
	switch {
	case err != nil && strings.Contains(err.Error(), "SIGILL"):
		return nil, fmt.Errorf("valgrind cannot run one of its instructions; it lacks AVX-512, AMX and SVE: %w", err)
	case err != nil && strings.Contains(err.Error(), "bug report"):
		return nil, errors.New("valgrind itself aborted, as it does when a Go program handles a signal, such as a subprocess's")
	case err != nil:
		return nil, fmt.Errorf("under valgrind, %w", err)
	case result.Series(name) == nil:
		return nil, errors.New("under valgrind, it was skipped or had another name")
	}
	t := &trace{timed: map[site]*events{}, anywhere: map[site]bool{}, landmarks: s.landmarks}
	for part := 1; ; part++ {
		data, err := os.ReadFile(output + "." + strconv.Itoa(part))
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err == nil {
			err = t.add(bytes.NewReader(data))
		}
		if err != nil {
			return nil, fmt.Errorf("callgrind's output: %w", err)
		}
	}
	if len(t.timed) == 0 || t.running {
		return nil, errors.New("callgrind did not see the benchmark's timer start and stop")
	}
	return t, nil
}

// add reads one dump: the counts since the last, which end in the timer method that caused it.
func (t *trace) add(dump io.Reader) error {
	var object string
	entered := map[site]float64{t.reset: 0, t.start: 0, t.stop: 0, t.trigger: 0}
	var columns []string
	inclusive := false
	lines := bufio.NewScanner(dump)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		line := lines.Text()
		switch key, value, _ := strings.Cut(line, "="); {
		case strings.HasPrefix(line, "0x") && inclusive:
			inclusive = false
		case strings.HasPrefix(line, "0x"):
			if err := t.addCosts(object, columns, strings.Fields(line), entered); err != nil {
				return fmt.Errorf("%q: %w", line, err)
			}
		case key == "ob":
			object = value
		case key == "calls":
			inclusive = true // the next line is the callee's cost
		case strings.HasPrefix(line, "events: "):
			columns = strings.Fields(line)
		}
	}
	if entered[t.trigger] > 1 {
		return errors.New("it missed a change of the benchmark's timer, so the counts would be wrong")
	}
	switch {
	case entered[t.reset] > 0:
		clear(t.timed)
		t.running, t.spans = t.running || entered[t.start] > 0, 0
	case t.running && entered[t.stop] > 0:
		t.running = false
		t.spans++
	case entered[t.start] > 0:
		t.running = true
	}
	return lines.Err()
}

func (t *trace) addCosts(object string, columns, fields []string, entered map[site]float64) error {
	numbers := make([]uint64, len(fields))
	for i, field := range fields {
		var err error
		if numbers[i], err = strconv.ParseUint(field, 0, 64); err != nil {
			return err
		}
	}
	at := site{object, numbers[0]}
	// Trailing zeros are left out.
	column := func(name string) float64 {
		if i := slices.Index(columns, name); i > 0 && i < len(numbers) {
			return float64(numbers[i])
		}
		return 0
	}
	if _, landmark := entered[at]; landmark {
		entered[at] += column("Ir")
	}
	if t.anywhere[at] = true; !t.running {
		return nil
	}
	t.timed[at] = cmp.Or(t.timed[at], &events{})
	t.timed[at].add(events{
		column("Ir"), column("Dr"), column("Dw"), column("DLmr"),
		column("DLdmr") + column("DLdmw") + column("ILdmr"),
	})
	return nil
}
