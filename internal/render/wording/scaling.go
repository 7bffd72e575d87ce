package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Holder names what keeps a workload from scaling, in a few words. It is "" for one that is not known.
func Holder(h record.Holder) string {
	return map[record.Holder]string{
		record.HeldByLock: "a lock", record.HeldByWord: "a shared word", record.HeldByLine: "a shared line",
		record.HeldByShards: "shards that move between CPUs", record.HeldByGC: "allocation and the collector",
		record.HeldBySerial: "serial work", record.HeldByUnequal: "unequal shares of work", record.HeldByWaits: "waiting",
		record.HeldByRAM: "the bandwidth of RAM",
	}[h]
}

// Speedup writes one with the digits that its rounds bear out.
func Speedup(times float64) string { return Significant(times, 2) }

// scalingOf says how a workload scales and what holds it, in its first sentence.
func scalingOf(s *record.Speedups, contests []record.Contest) string {
	top := s.Points[len(s.Points)-1]
	how := fmt.Sprintf("On %d CPUs it runs %s times as fast as on one", top.CPUs, Speedup(top.Speedup))
	allowed := ""
	if s.Possible < 0.9*float64(top.CPUs) {
		allowed = fmt.Sprintf(" The CPUs that were free allowed %s.", Speedup(s.Possible))
	}
	switch s.Holder {
	case record.NotHeld:
		return how + ", so it scales." + allowed
	case record.HeldByOthers:
		return how + ", but other programs had so much of them that this says little of how it scales."
	case record.HeldByHost:
		return fmt.Sprintf("%s, held by the host: its CPUs give arithmetic that shares nothing %s times.", how, Speedup(s.Possible))
	case record.HeldByTheNoise:
		return fmt.Sprintf("%s, but its rounds gave %s to %s, so it may well scale.%s", how, Speedup(top.Low), Speedup(top.High), allowed)
	case record.HeldByLock, record.HeldByWord, record.HeldByLine:
		if len(contests) > 0 {
			return fmt.Sprintf("%s, held by %s: %s%s", how, Contested(contests[0]), contest(contests[0]), allowed)
		}
	}
	if Holder(s.Holder) == "" {
		return how + ", and the survey found nothing that accounts for the rest. CPUs may share a core or a cache, with each other or with a neighbour." + allowed
	}
	return fmt.Sprintf("%s, held by %s: %s%s%s", how, Holder(s.Holder), holding(s), awaited(s.Awaited), allowed)
}

func holding(s *record.Speedups) string {
	share := WholePercent(s.Share)
	switch s.Holder {
	case record.HeldByShards:
		return fmt.Sprintf("%s is spread over some %d cache lines, of which none is hot, but any thread may take any, and fetching them takes %s of the time.",
			code(s.Name, "its data"), s.Lines, share)
	case record.HeldByGC:
		return strings.TrimSuffix(fmt.Sprintf("those take %s of the CPUs' time, most for %s", share, s.Position), ", most for ") + "."
	case record.HeldBySerial:
		return fmt.Sprintf("CPUs are idle for %s of their time, while the thread that starts the others runs %s.", share, s.Name)
	case record.HeldByUnequal:
		return fmt.Sprintf("CPUs are idle for %s of their time, while others still run %s.", share, s.Name)
	case record.HeldByRAM:
		return fmt.Sprintf("it moves %s of what all those CPUs can.", share)
	}
	return strings.TrimSuffix(fmt.Sprintf("CPUs are idle for %s of their time, while others run %s", share, s.Name), ", while others run ") + "."
}

func awaited(p *record.Party) string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf(" Goroutines wait longest at %s, for %s.", placeOfParty(*p), code(p.Name, "a channel"))
}

// Contested names the kind of a contest.
func Contested(c record.Contest) string {
	if c.IsChannel {
		return "a channel"
	}
	return Holder(record.Holder(c.Kind))
}

// otherContest words one that the first sentence has not.
func otherContest(c record.Contest) string {
	return fmt.Sprintf("Its threads also fight over %s: %s", Contested(c), contest(c))
}

// contest words what is fought over and its cost, and in a second sentence the lines.
func contest(c record.Contest) string {
	share := WholePercent(c.Share) + " of the time"
	var what string
	switch {
	case c.Kind == record.OverLine && len(c.Parties) > 1:
		what = inOneLine(c.Parties[0], c.Parties[1]) + " share a line, and waiting for it takes " + share
	case c.Kind == record.OverWord:
		what = fmt.Sprintf("several threads use %s, and waiting for its cache line takes %s", code(c.Name, "one word"), share)
	case c.Blocked > c.Share/4:
		what = fmt.Sprintf("%s takes %s, with %s in which a CPU is idle for it", code(c.Name, "using it"), share, WholePercent(c.Blocked))
	default:
		what = fmt.Sprintf("%s takes %s", code(c.Name, "using it"), share)
	}
	var lines []string
	for i, p := range c.Parties {
		text := fmt.Sprintf("%s %s %s", placeOfParty(p), p.Role, code(p.Name, "it"))
		if c.Kind == record.OverWord {
			text = fmt.Sprintf("%s %s it", placeOfParty(p), p.Role)
		} else if p.Role == record.Keeper {
			text = "its holder releases it at " + placeOfParty(p)
		}
		if i == 0 || text != lines[0] {
			lines = append(lines, text)
		}
	}
	if last := len(lines) - 1; last > 0 {
		lines[last] = "and " + lines[last]
	}
	return what + ". " + strings.Join(lines, ", ") + "."
}

func inOneLine(a, b record.Party) string {
	if a.Name == b.Name {
		return fmt.Sprintf("one thread's %s at +%d and another's at +%d", code(a.Name, "word"), a.Offset, b.Offset)
	}
	return fmt.Sprintf("%s at +%d and %s at +%d", code(a.Name, "a word"), a.Offset, code(b.Name, "a word"), b.Offset)
}

func placeOfParty(p record.Party) string { return cmp.Or(p.Position, p.Function) }

func code(name, otherwise string) string {
	if name == "" {
		return otherwise
	}
	return "`" + name + "`"
}
