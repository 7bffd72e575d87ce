package placement

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// scalingOf says how a workload scales and what holds it, in its first sentence.
func scalingOf(s *record.Speedups, contests []record.Contest) string {
	top := s.Points[len(s.Points)-1]
	how := fmt.Sprintf("On %d CPUs it runs %s times as fast as on one", top.CPUs, phrase.Speedup(top.Speedup))
	if top.Low <= 1 && top.High >= 1 {
		how = fmt.Sprintf("On %d CPUs it runs about as fast as on one", top.CPUs)
	}
	allowed := ""
	if s.Possible < 0.9*float64(top.CPUs) {
		allowed = fmt.Sprintf(" The CPUs that were free allowed %s.", phrase.Speedup(s.Possible))
	}
	switch s.Holder {
	case record.NotHeld:
		return how + ", so it scales." + allowed
	case record.HeldByOthers:
		return how + ", but other programs had so much of them that this says little of how it scales."
	case record.HeldByHost:
		return fmt.Sprintf("%s, held by the host: its CPUs give arithmetic that shares nothing %s times.", how, phrase.Speedup(s.Possible))
	case record.HeldByTheNoise:
		return fmt.Sprintf("%s, but its rounds gave %s to %s, so it may well scale.%s", how, phrase.Speedup(top.Low), phrase.Speedup(top.High), allowed)
	case record.HeldByLock, record.HeldByWord, record.HeldByLine:
		if len(contests) > 0 {
			return fmt.Sprintf("%s, held by %s: %s%s", how, phrase.Contested(contests[0]), contest(contests[0]), allowed)
		}
	}
	if phrase.Holder(s.Holder) == "" {
		return how + ", and the survey found nothing that accounts for the rest. CPUs may share a core or a cache, with each other or with a neighbour." + allowed
	}
	return fmt.Sprintf("%s, held by %s: %s%s%s", how, phrase.Holder(s.Holder), holding(s), awaited(s.Awaited), allowed)
}

func holding(s *record.Speedups) string {
	share := phrase.WholePercent(s.Share)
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

// contest words what is fought over and its cost, and in a second sentence the lines.
func contest(c record.Contest) string {
	share := phrase.WholePercent(c.Share) + " of the time"
	var what string
	switch {
	case c.Kind == record.OverLine && len(c.Parties) > 1:
		what = inOneLine(c.Parties[0], c.Parties[1]) + " share a line, and waiting for it takes " + share
	case c.Kind == record.OverWord:
		what = fmt.Sprintf("several threads use %s, and waiting for its cache line takes %s", code(c.Name, "one word"), share)
	case c.Blocked > c.Share/4:
		what = fmt.Sprintf("%s takes %s, with %s in which a CPU is idle for it", code(c.Name, "using it"), share, phrase.WholePercent(c.Blocked))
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
