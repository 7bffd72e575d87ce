package perfevent

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// Snapshot is every counter at one moment. nil is the start.
type Snapshot []tally

// tally is a read buffer: the count, and the nanoseconds for which the event was enabled and had a counter.
type tally struct{ value, enabled, running float64 }

// Snapshot reads the counters. One that cannot be read has never run.
func (s *Session) Snapshot() Snapshot {
	snapshot := make(Snapshot, len(s.counters))
	var buffer [24]byte
	word := func(i int) float64 { return float64(binary.NativeEndian.Uint64(buffer[8*i:])) }
	for i, c := range s.counters {
		if c.fd < 0 {
			continue
		}
		if n, err := s.system.Read(c.fd, buffer[:]); err == nil && n == len(buffer) {
			snapshot[i] = tally{word(0), word(1), word(2)}
		}
	}
	return snapshot
}

// Between returns the counts from one snapshot to a later one, on all CPUs.
func (s *Session) Between(from, to Snapshot) []topdown.Count {
	return s.counts(from, to, func(counter) bool { return true })
}

// Cores returns the counts of each CPU that the command ran on.
func (s *Session) Cores(end Snapshot) (cores []*topdown.Reading) {
	for i, c := range s.counters {
		if c.name == topdown.TaskClock && c.cpu >= 0 && end[i].value > 0 {
			counts := s.counts(nil, end,
				func(other counter) bool { return other.cpu == c.cpu && other.set.cpus == nil })
			cores = append(cores, &topdown.Reading{Label: cpuLabel(c.cpu), Counts: counts})
		}
	}
	return cores
}

// sum adds one set's event up over threads and CPUs.
type sum struct {
	counter
	tally
}

func (s *Session) sums(from, to Snapshot, include func(counter) bool) (sums []sum) {
	for i, c := range s.counters {
		if !include(c) {
			continue
		}
		// A PMU outside the cores multiplexes on each CPU by itself, so those stay apart.
		j := slices.IndexFunc(sums, func(other sum) bool {
			return other.set == c.set && other.name == c.name && (c.set.cpus == nil || other.cpu == c.cpu)
		})
		if j < 0 {
			j, sums = len(sums), append(sums, sum{counter: c})
		}
		var before tally
		if from != nil {
			before = from[i]
		}
		total := &sums[j]
		total.why = cmp.Or(total.why, c.why)
		total.tally = tally{
			total.value + to[i].value - before.value,
			total.enabled + to[i].enabled - before.enabled, total.running + to[i].running - before.running,
		}
	}
	return sums
}

// counts scales each event to the time for which it could have counted. On a
// hybrid, or per CPU, that is its anchor's time and not the whole run's.
func (s *Session) counts(from, to Snapshot, include func(counter) bool) (counts []topdown.Count) {
	anchors := map[string]float64{}
	for _, e := range s.sums(from, to, include) {
		possible, anchored := anchors[e.set.scope]
		switch {
		case e.set.anchor:
			possible, anchors[e.set.scope] = e.running, e.running
			if e.set.scope != "" {
				counts = append(counts, topdown.Count{
					Scope: e.set.scope,
					Event: topdown.TaskClock, Unit: "msec", Value: new(e.running / 1e6), Counted: 1,
				})
			}
		case !anchored || e.set.software:
			possible = e.enabled
		}
		c := topdown.Count{Scope: e.set.scope, Event: e.name, Missing: cmp.Or(e.why, "not counted")}
		switch {
		case e.why != "":
		case e.set.software && e.name == topdown.TaskClock:
			c.Value, c.Missing, c.Counted, c.Unit = new(e.value/1e6), "", 1, "msec"
		case e.set.software:
			c.Value, c.Missing, c.Counted = &e.value, "", 1
		case e.running > 0 && e.value == 0 && s.mayBeHidden(e.name, to):
			c.Missing = "reads 0"
		case e.running > 0:
			c.Counted = min(1, e.running/max(possible, 1))
			c.Value, c.Missing = new(e.value/c.Counted), ""
		}
		counts = merge(counts, c)
	}
	return counts
}

// mayBeHidden doubts an event that has never counted in a virtual machine, where
// one that the hypervisor hides opens, runs and reads 0.
func (s *Session) mayBeHidden(name topdown.Event, now Snapshot) bool {
	// Without a sibling there is no contention.
	if s.onMetal || strings.HasSuffix(string(name), "smt_contention") {
		return false
	}
	// Few programs use every width, so any floating-point event vouches for the rest.
	isFloat := func(name topdown.Event) bool { return strings.HasPrefix(string(name), "fp_") }
	for i, c := range s.counters {
		if now[i].value > 0 && (c.name == name || isFloat(c.name) && isFloat(name)) {
			return false
		}
	}
	s.notef("Events that read exactly 0 are not used, since that is also what a hypervisor gives for those that it hides.")
	return true
}

// merge adds up the channels or sockets that share a name. If one is missing, so is the total.
func merge(counts []topdown.Count, c topdown.Count) []topdown.Count {
	i := slices.IndexFunc(counts,
		func(other topdown.Count) bool { return other.Scope == c.Scope && other.Event == c.Event })
	switch {
	case i < 0:
		return append(counts, c)
	case c.Value == nil:
		counts[i] = c
	case counts[i].Value != nil:
		counts[i].Value, counts[i].Counted = new(*counts[i].Value+*c.Value), min(counts[i].Counted, c.Counted)
	}
	return counts
}
