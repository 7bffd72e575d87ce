package remedy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Sharing is what a study of a workload's scaling found.
type Sharing struct {
	record.Speedups
	Contests []record.Contest
	Moving
	// LineBytes is 0 if no addresses were sampled.
	LineBytes int
}

// Moving is the nanoseconds of an atomic add on this host, on a line that two cores share and on lines of their own. It is zero if unknown.
type Moving struct{ Shared, Own float64 }

// The rules for what threads fight over.
const (
	pad     = "pad"
	shard   = "shard"
	batch   = "batch"
	shorten = "shorten"
)

// forContests returns a remedy for each that would gain.
func forContests(in Input, tuned *tuning.Parameters) (remedies []record.Remedy) {
	if in.Sharing == nil {
		return nil
	}
	for _, c := range in.Sharing.Contests {
		step := record.RemedyStep{Quoted: c.Parties[0].Quoted, Share: c.Share, Seen: in.Sharing.sentence(c)}
		for _, other := range c.Parties[1:] {
			if other.Position != step.Position && other.Position != "" && !slices.Contains(step.Others, other.Position) {
				step.Others = append(step.Others, other.Position)
			}
		}
		switch c.Kind {
		case record.OverLine:
			step.Rule, step.Change = pad, padding(c, in.Sharing.LineBytes)
		case record.OverWord:
			step.Rule, step.Change = unsharing(c)
		case record.OverLock:
			step.Rule, step.Change = unlocking(c, Costs(in.Costs).lineAt(c.Parties[0].Quoted))
		}
		isSame := func(r record.Remedy) bool { return r.Change == step.Change }
		if gain := in.Sharing.gainWithout(c, tuned.Removes); gain >= tuned.Naming.Gain && !slices.ContainsFunc(remedies, isSame) {
			remedies = append(remedies, record.Remedy{Share: c.Share, Cause: record.Contention, Gain: tuned.Gain.OfCause(gain), RemedyStep: step})
		}
	}
	return remedies
}

// gainWithout leaves an access the time that it takes on a line of its own. The result cannot scale better than is possible.
func (s *Sharing) gainWithout(c record.Contest, tuned tuning.Removes) float64 {
	goes := tuned.Most
	if s.Shared > 0 { // A hypervisor may have had the two CPUs on one core just then, and the times show that they were not for the workload.
		goes = max(1-s.Own/s.Shared, tuned.Half)
	}
	if c.IsHeldLong { // how much can leave the section is not known
		goes = tuned.Half
	}
	return min(1/(1-c.Share*goes), s.Possible/s.Points[len(s.Points)-1].Speedup)
}

func (m Moving) sentence(c record.Contest) string {
	switch {
	case c.IsHeldLong:
		return "One thread works under the lock while the others wait."
	case m.Shared <= 2*m.Own:
		return "Each write takes the cache line from the other CPUs."
	}
	return fmt.Sprintf("Each write takes the cache line from the other CPUs, which on this host makes an atomic add take %.0f ns instead of %.1f.", m.Shared, m.Own)
}

// lineAt returns nil if it has no cost.
func (costs Costs) lineAt(q record.Quoted) *Line {
	if at := slices.IndexFunc(costs, func(c *Cost) bool { return c.Position() == q.Position }); at >= 0 {
		return costs[at].Line
	}
	return nil
}

func named(name, otherwise string) string {
	if name == "" {
		return otherwise
	}
	return "`" + name + "`"
}

func padding(c record.Contest, lineBytes int) string {
	a, b := c.Parties[0], c.Parties[1]
	means := fmt.Sprintf("`_ [%d]byte`", lineBytes)
	switch file, _, _ := strings.Cut(a.Position, ":"); {
	case strings.HasSuffix(file, ".rs"):
		means = fmt.Sprintf("`#[repr(align(%d))]`", lineBytes)
	case !strings.HasSuffix(file, ".go"):
		means = fmt.Sprintf("`alignas(%d)`", lineBytes)
	}
	if a.Name == b.Name && a.Role == record.Locker {
		return fmt.Sprintf("Pad each %s to a line of its own, in a struct with %s.", named(a.Name, "lock"), means)
	} else if a.Name == b.Name {
		return fmt.Sprintf("Pad each %s to a line of its own, in a struct with %s, or work on a local variable and store that at the end.", named(a.Name, "of them"), means)
	}
	return fmt.Sprintf("Keep %s and %s on different lines, with %s between them.", named(a.Name, "the one"), named(b.Name, "the other"), means)
}

func unsharing(c record.Contest) (rule, change string) {
	name := named(c.Name, "that word")
	switch {
	case c.Parties[0].Role == record.Adder:
		return batch, fmt.Sprintf("Count in a local variable, and add that to %s once for many. Where calls come one at a time, "+
			"give each thread a counter on a line of its own, and add those up when they are read.", name)
	case len(c.Parties) > 1 && c.Parties[1].Role == record.Reader:
		return batch, fmt.Sprintf("Write %s once for many steps, or only when it changes, and let readers keep a copy meanwhile.", name)
	}
	return shard, fmt.Sprintf("Give each thread its own %s on a line of its own, and combine them when they are read. Skip a write that changes nothing.", name)
}

func unlocking(c record.Contest, line *Line) (rule, change string) {
	name, field := named(c.Name, "the lock"), ""
	if line != nil {
		field = line.guardedWord()
	}
	switch {
	case c.Inside != "":
		return shard, fmt.Sprintf("That is inside %s. Give each thread an object of its own to call that on, or make one call for a batch.", c.Inside)
	case c.IsChannel && !c.IsHeldLong:
		return batch, fewerMessages
	case c.IsHeldLong:
		return shorten, fmt.Sprintf("Do the work before taking %s or after releasing it, and hold it only to read or store what is shared. "+
			"If the work needs the data, split that over several locks.", name)
	case field != "":
		return shard, onlyUses(field) + "keep it in a type of sync/atomic, or give each thread its own."
	case c.Parties[0].Role == record.Sharer:
		return shard, fmt.Sprintf("A read lock writes %s too. Read a copy through an atomic pointer that writers replace, or split the data over several locks.", name)
	}
	return shard, fmt.Sprintf("Split the data over several locks, each on a line of its own. Or give each thread its own data and merge at the end, or take %s once for a batch.", name)
}
