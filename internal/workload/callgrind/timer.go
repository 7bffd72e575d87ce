package callgrind

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// Starting, stopping or resetting a running timer reads the memory statistics.
// This function does that on the system stack. The timer's own methods would not
// do as triggers: they switch stacks, and callgrind then misses their next call.
const dumpTrigger = "runtime.readmemstats_m"

// DumpAtTimer has callgrind write its counts out whenever a benchmark's timer is touched.
const DumpAtTimer = "--dump-before=" + dumpTrigger

// Timer is the entries of the functions that show what became of a benchmark's timer.
type Timer struct{ reset, start, stop, trigger, baseline, begins symbols.Site }

// FindTimer looks in a test binary, which may have two more functions. What was timed before the baseline function
// runs is taken off the counts. The other stands for a reset of a timer whose start was not instrumented.
func FindTimer(table *symbols.Table, binary, baseline, begins string) (t Timer, err error) {
	t.baseline, _ = table.Entry(binary, baseline)
	t.begins, _ = table.Entry(binary, begins)
	const method = "testing.(*B)."
	for name, entry := range map[string]*symbols.Site{
		method + "ResetTimer": &t.reset, method + "StartTimer": &t.start, method + "StopTimer": &t.stop,
		dumpTrigger: &t.trigger,
	} {
		var found bool
		if *entry, found = table.Entry(binary, name); !found {
			return t, fmt.Errorf("the test binary has no %s, by which a survey follows the timer", name)
		}
	}
	return t, nil
}

// Read returns what ran while the timer did.
func (t Timer) Read(output string) (Trace, error) {
	timed := Trace{}
	var baseline Trace
	running := false
	for number := 1; ; number++ {
		// Each part ends in the method of the timer that caused it.
		part, err := Read(output + "." + strconv.Itoa(number))
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, err
		}
		if running {
			timed.Add(part)
		}
		if part.Executed(t.baseline) > 0 {
			baseline = timed
		}
		switch started := part.Executed(t.start) > 0; {
		case part.Executed(t.trigger) > 1:
			return nil, errors.New("callgrind missed a change of the benchmark's timer, so the counts would be wrong")
		case part.Executed(t.begins) > 0:
			timed, running = Trace{}, true
		case part.Executed(t.reset) > 0:
			timed, running = Trace{}, running || started
		case running && part.Executed(t.stop) > 0:
			running = false
		case started:
			running = true
		}
	}
	if len(timed) == 0 || running {
		return nil, errors.New("callgrind did not see the benchmark's timer start and stop")
	}
	timed.takeOff(baseline)
	return timed, nil
}
