package evidence

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Parallel is what only a workload with several threads has.
type Parallel struct {
	// Points starts with one CPU, and ends with those of its survey.
	Points []Point `json:"points"`
	// Memory is nil if the kernel would not sample it.
	Memory *Memory `json:"memory,omitempty"`
	// Waits is from the runtime's block and mutex profiles of a run that took WaitsWall.
	Waits     []Wait        `json:"waits,omitempty"`
	WaitsWall time.Duration `json:"waits_wall_ns,omitempty"`
	// Subjects names the lock or the channel that a line uses.
	Subjects map[FrameID]string `json:"subjects,omitempty"`
}

// Point is an iteration's time on some CPUs, in each round.
type Point struct {
	CPUs  int       `json:"cpus"`
	Nanos []float64 `json:"ns_per_op"`
	// Taken is how many of those CPUs it could not have, since other programs had them or the host has too few.
	Taken float64 `json:"taken_cpus,omitempty"`
}

// Wait is the time that goroutines were blocked at a stack, or with Holds, that the lock which it released kept them waiting.
type Wait struct {
	Stack Stack         `json:"stack"`
	Time  time.Duration `json:"time_ns"`
	Holds bool          `json:"holds,omitempty"`
}

// Memory is what timer samples with registers showed of the addresses in use.
type Memory struct {
	// Samples counts them all, and LineBytes is the size of a cache line.
	Samples   int      `json:"samples"`
	LineBytes int      `json:"line_bytes"`
	Accesses  []Access `json:"accesses"`
	// Touches has only the lines that more than one worker was seen at.
	Touches []Touch `json:"touches"`
	// Alone is the samples at which at most half of the CPUs were at work.
	Alone []Lone `json:"alone,omitempty"`
}

// Access is an instruction, and what it reads or writes.
type Access struct {
	Stack Stack `json:"stack"`
	// Landed is where the samples fell that are charged to it.
	Landed []PlaceID `json:"landed,omitempty"`
	Bytes  int       `json:"bytes"`
	Writes bool      `json:"writes,omitempty"`
	Atomic bool      `json:"atomic,omitempty"`
	Adds   bool      `json:"adds,omitempty"`
	// Name is that of the variable or the field, or "". Offset is from the start of Within, unless that is "".
	Name   string `json:"name,omitempty"`
	Within string `json:"within,omitempty"`
	Offset int64  `json:"offset,omitempty"`
}

// Touch is a worker's use of an address, at or near a sample.
type Touch struct {
	Access  int    `json:"access"` // an index
	Address uint64 `json:"address"`
	// Tick counts the periods of sampling, in each of which a busy CPU has one sample.
	Tick int `json:"tick"`
	// Worker numbers a goroutine, or in other languages a thread.
	Worker int `json:"worker"`
	CPU    int `json:"cpu"`
	// Awaited says that the sample waited for it, and did not only stand near it.
	Awaited bool `json:"awaited,omitempty"`
}

// Lone is a stack that ran with little company.
type Lone struct {
	Stack Stack `json:"stack"`
	// Idle is the samples that the other CPUs would have had meanwhile.
	Idle float64 `json:"idle"`
	// InMain says that it is of the goroutine or the thread that starts the others.
	InMain bool `json:"in_main,omitempty"`
}

// Primitive is what a function of the runtime or the C library is part of.
type Primitive int

// The primitives. The zero value is none.
const (
	Mutex Primitive = iota + 1
	Channel
)

var (
	ofMutex   = regexp.MustCompile(`^(?:(?:internal/)?sync\.\(\*(?:RW)?Mutex\)|(?:__GI)?_*(?:pthread_(?:mutex|rwlock|spin)|lll_lock)|<?std::sys::.*(?:mutex|rwlock))`)
	ofChannel = regexp.MustCompile(`^runtime\.(?:chan(?:send|recv)|select)`)
	// ofPlumbing knows no more of what it works on than its address.
	ofPlumbing = regexp.MustCompile(`^(?:(?:runtime|sync|sync/atomic)\.|internal/|go\.uber\.org/atomic\.|<?(?:std|core|alloc)::|__|pthread_|lll_|code in )`)
)

// PrimitiveOf tells by a function's name.
func PrimitiveOf(function string) Primitive {
	switch {
	case ofMutex.MatchString(function):
		return Mutex
	case ofChannel.MatchString(function):
		return Channel
	}
	return 0
}

// Use is the innermost line of a stack that is not the runtime's or the language's library, and what it calls of those.
type Use struct {
	Place PlaceID
	Frame FrameID
	Call
}

// Call is what a line calls of those. It is zero if the line is the innermost itself.
type Call struct {
	Called string
	// Entry is the outermost function of Primitive.
	Entry     string
	Primitive Primitive
}

// IsInside tells a lock that is another type's own affair, as that of a sync.Map is.
func (c *Call) IsInside() bool { return c.Called != c.Entry && strings.HasPrefix(c.Called, "sync.") }

// Passes takes a stack's frames from the innermost on, and reports false at the line of its [Use].
func (c *Call) Passes(frame Frame) bool {
	if strings.Contains(frame.Function, ".deferwrap") { // which pprof leaves out
		return true
	}
	primitive := PrimitiveOf(frame.Function)
	if primitive == 0 && (frame.Own || !ofPlumbing.MatchString(frame.Function)) {
		return false
	}
	if c.Called = frame.Function; primitive != 0 {
		c.Entry, c.Primitive = frame.Function, primitive
	}
	return true
}

// UseIn reports false for a stack without such a line.
func (p *Program) UseIn(stack Stack) (use Use, found bool) {
	for _, place := range stack {
		for _, id := range p.Places[place].Frames {
			if !use.Passes(p.Frames[id]) {
				use.Place, use.Frame = place, id
				return use, true
			}
		}
	}
	return use, false
}

func (p *Parallel) check(program *Program) error {
	if p == nil {
		return nil
	}
	const mostRounds = 1000
	isBadPoint := func(point Point) bool {
		return point.CPUs < 1 || point.CPUs > mostProcs || len(point.Nanos) == 0 || len(point.Nanos) > mostRounds ||
			!areCounts(point.Nanos...) || slices.Min(point.Nanos) < 1e-9 || !areCounts(point.Taken) || point.Taken > float64(point.CPUs)
	}
	isInOrder := slices.IsSortedFunc(p.Points, func(a, b Point) int { return a.CPUs - b.CPUs })
	subjects := slices.Collect(maps.Keys(p.Subjects))
	isBadWait := func(w Wait) bool { return !program.has(w.Stack) || !areCounts(w.Time) }
	return cmp.Or(
		need(areIn(program.Frames, subjects...), "a lock is named at a line that the program lacks"),
		need(len(p.Points) > 1 && p.Points[0].CPUs == 1 && isInOrder && !slices.ContainsFunc(p.Points, isBadPoint), "its times by CPUs are out of range"),
		need(areCounts(p.WaitsWall) && !slices.ContainsFunc(p.Waits, isBadWait), "a wait has a time out of range, or a place that the program lacks"),
		p.Memory.check(program),
	)
}

// MostTouches keeps the work of explaining in bounds.
const MostTouches = 200_000

func (m *Memory) check(program *Program) error {
	if m == nil {
		return nil
	}
	isBadAccess := func(a Access) bool {
		return !program.has(a.Stack) || !areIn(program.Places, a.Landed...) || a.Bytes < 1 || a.Bytes > 1<<10
	}
	isBadTouch := func(t Touch) bool { return !areIn(m.Accesses, t.Access) || t.Tick < 0 || t.CPU < 0 || t.Worker < 0 }
	isBadLone := func(l Lone) bool { return !program.has(l.Stack) || !areCounts(l.Idle) }
	return need(m.Samples > 0 && int64(m.Samples) <= mostSamples && m.LineBytes > 0 && len(m.Touches) <= MostTouches && !slices.ContainsFunc(m.Accesses, isBadAccess) &&
		!slices.ContainsFunc(m.Touches, isBadTouch) && !slices.ContainsFunc(m.Alone, isBadLone),
		"a sample of its addresses is out of range, or has a place that the program lacks")
}
