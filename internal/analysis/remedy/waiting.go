package remedy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

const mutexes = `(?:internal/)?sync\.\(\*(?:RW)?Mutex\)|(?:__GI)?_*pthread_(?:mutex|rwlock|spin)|std::sys::.*(?:mutex|rwlock)`

// waitingRules are for the operating system, and for what threads share.
func waitingRules() []rule {
	return []rule{
		{
			name: "clock", calls: `time\.(?:Now|Since|Until)$|_*(?:vdso_)?clock_gettime`,
			claims: func(c *Cost) bool { return !c.runsOnce() },
			fit: always(nearlyAll, "It reads the clock each time.",
				"Read it once for a batch, or only on the path that uses the time."),
		},
		{name: "page-faults", calls: `.*`, claims: isMostlyFaults, needsRepeats: true, fit: always(nearlyAll,
			"The first touch of each new page is a fault.", "Keep that memory and use it again.")},
		{name: "small-io", calls: `.*`, claims: isMostlySystemCalls, fit: fewerSystemCalls},
		{name: "free-lock", calls: mutexes, fit: freeLock},
		{name: "contended-lock", calls: mutexes, fit: contendedLock, yields: func(*Sharing) bool { return true }},
		{name: "shared-atomic", calls: `$|sync/atomic\.`, claims: isMostly(record.Contention), yields: hasAddresses, fit: always(most,
			"Several threads update one word there, so its cache line moves between their cores.",
			"Skip the update where its result is not needed, or give each thread its own word on a cache line of its own, and add those up when they are read.")},
		{name: "channel", calls: `runtime\.(?:chan(?:send|recv)|select)`, fit: channel, spreads: true},
		{name: "goroutine", calls: `runtime\.newproc|sync\.\(\*WaitGroup\)\.Go`, fit: always(nearlyAll,
			"It starts a goroutine each time.", "Do the work in place, or start a few goroutines once and give each a part of it.")},
	}
}

func isMostly(cause record.Cause) func(*Cost) bool {
	return func(c *Cost) bool { return Costs{c}.areMostly(Costs{c}.shareOf(cause)) }
}

func isMostlyFaults(c *Cost) bool {
	return Costs{c}.areMostly(Costs{c}.shareWhere(func(p *Path) bool { return p.Fault }))
}

var transfers = regexp.MustCompile(`(?i)^(?:syscall\.|os\.\(\*File\)\.|_*(?:GI_+)?(?:libc_)?)p?(?:read|write)(?:64|At|String)?$`)

func isMostlySystemCalls(c *Cost) bool {
	const smallCall = 10_000 // nanoseconds; in a longer one the bytes take the time
	return c.mayTakeUnder(smallCall) && Costs{c}.areMostly(Costs{c}.shareWhere(func(p *Path) bool {
		isBuffered := slices.ContainsFunc(p.Functions, func(f string) bool { return strings.HasPrefix(f, "bufio.") || strings.HasPrefix(f, "io.Copy") })
		return p.Cause == record.System && !p.Blocked && !isBuffered && slices.ContainsFunc(p.Functions, transfers.MatchString)
	}))
}

func fewerSystemCalls(costs Costs) *fit {
	top, change := costs[0], "If each has few bytes, collect them in a buffer, and make one call for many."
	// One call for a whole iteration may well be a large one.
	if top.runsOnce() && len(costs) == 1 {
		return nil
	}
	if top.isGo() {
		change = "If each has few bytes, go through a bufio.Reader or a bufio.Writer, so that one call serves many."
	}
	return &fit{"Each call of " + costs.called() + " is a system call.", change, costs.shareOf(record.System), nearlyAll}
}

var (
	locks        = regexp.MustCompile(`\.R?(?:Lock|Unlock)\(\)$`)
	findsItTaken = regexp.MustCompile(`[sS]low|Sem|lll_lock|contended`)
	// oneWord matches a statement that reads, sets or adds to one field.
	oneWord = regexp.MustCompile(`^(?:return (\w+\.[\w.]+)|\w+ :?= (\w+\.[\w.]+)|(\w+\.[\w.]+)(?: [-+]?= [\w.]+|\+\+|--))$`)
)

func freeLock(costs Costs) *fit {
	if costs.shareOf(record.Contention) > 0 {
		return nil
	}
	f := &fit{
		seen:   "No other thread wants the lock, but locking and unlocking are each an atomic instruction.",
		change: "Take it once for a batch of work, or not at all on a path that only reads what never changes.",
		of:     costs.share(), removes: most,
	}
	if field := costs[0].guardedWord(); field != "" {
		f.change = onlyUses(field) + "keep it in a type of sync/atomic, without the lock."
	}
	return f
}

func onlyUses(field string) string {
	return "This function uses only `" + field + "` under it. If no other needs that to agree with another field, "
}

// guardedWord returns the one field that a function uses under its lock, or "".
func (l *Line) guardedWord() (field string) {
	for _, other := range l.Beside[1:] {
		code := other.code()
		if locks.MatchString(code) || code == "}" || strings.HasPrefix(code, "return ") && !strings.ContainsAny(code, ".(") {
			continue
		}
		used := other.find(oneWord)
		if used == "" || field != "" && used != field {
			return ""
		}
		field = used
	}
	return field
}

func contendedLock(costs Costs) *fit {
	f := &fit{
		seen:   "Threads meet at that lock.",
		change: "Give each thread its own data and merge at the end, split the data over several locks, or take the lock once for a batch.",
		of:     costs.share(), removes: nearlyAll,
	}
	if costs.beneath(findsItTaken) == 0 {
		f.seen = "Locking and unlocking are atomic instructions, on a cache line that other threads may want."
	}
	if field := costs[0].guardedWord(); field != "" {
		f.change, f.removes = onlyUses(field)+"keep it in a type of sync/atomic, or give each thread its own.", most
	}
	return f
}

const fewerMessages = "Send a slice of items in each message, or do the work where it arises, under a mutex if it must be."

func hasAddresses(s *Sharing) bool { return s.LineBytes > 0 }

// channel leaves alone a goroutine that waits for another's work, since that work is then the cost.
func channel(costs Costs) *fit {
	return &fit{
		"Each message locks the channel, and may wake or park a goroutine.",
		fewerMessages,
		costs.shareWhere(func(p *Path) bool { return !p.Blocked }), nearlyAll,
	}
}
