package causes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// The functions beneath which all time has one cause. None of them calls back into the user's code.
var (
	allocating = regexp.MustCompile(`^(?:runtime\.(?:mallocgc|newobject|newarray|makeslice(?:64)?$|copystack|wb[A-Z]|` +
		`bulkBarrier|gcWriteBarrier|\(\*m(?:heap|cache|central)\))|gcWriteBarrier|` +
		`operator (?:new|delete)|(?:__rustc::)?__r(?:ust|dl)_(?:de|re)?alloc|malloc_consolidate|unlink_chunk|sysmalloc|` +
		`(?:__GI_)?(?:__libc_|_int_|je_|tc_|mi_)?(?:malloc|calloc|realloc|c?free|(?:posix_)?memalign|aligned_alloc)$)`)
	collecting = regexp.MustCompile(`^runtime\.(?:gc(?:BgMark|Assist|Start|Mark|Drain)|bgs(?:weep|cavenge)|sweepone|` +
		`markroot|scanobject|_?GC$)`)
	barrier = regexp.MustCompile(`^(?:runtime\.)?(?:wb[A-Z]|bulkBarrier|gcWriteBarrier)`)
	locking = regexp.MustCompile(`^(?:sync\.\(\*Cond\)|` +
		`sync\.\(\*WaitGroup\)\.(?:Wait|Add|Done)$|time\.Sleep|` +
		`runtime\.(?:chan(?:send|recv)|closechan|select|newproc|Gosched|goready)|` +
		`(?:__GI)?_*(?:pthread_(?:cond|barrier|join)|lll_lock|futex_abstimed)|` +
		`gomp_\w*(?:barrier|mutex)|std::sys::.*(?:mutex|rwlock|futex))`)
	// mutexes count as locking only where threads may meet at them.
	mutexes = regexp.MustCompile(`^(?:(?:internal/)?sync\.\(\*(?:RW)?Mutex\)|(?:__GI)?_*pthread_(?:mutex|rwlock|spin))`)
	// contending is what a lock does only when another thread has it.
	contending = regexp.MustCompile(`\.(?:un)?lockSlow$|sync\.runtime_Sem|runtime\.sem(?:acquire|release)|lll_lock|lock_contended`)
	scheduling = regexp.MustCompile(`^runtime\.(?:park_m|schedule$|findRunnable|goexit0|goschedImpl|gosched_m)`)
	// preempting is what the runtime does to a goroutine that has not asked for it, and its own threads' work.
	preempting = regexp.MustCompile(`^runtime\.(?:gopreempt_m|preemptPark|newstack|morestack|asyncPreempt|sysmon|mstart[01]?$)`)
	inKernel   = regexp.MustCompile(`^(?:syscall\.|internal/(?:poll\.|runtime/syscall)|` +
		`golang\.org/x/sys/(?:unix|windows)\.|os\.\(\*File\)\.(?:Read|Write|WriteString|ReadAt|WriteAt)$|` +
		`runtime\.(?:e(?:nter|xit)syscall|_VDSO|nanotime|walltime)|time\.(?:[nN]ow|runtimeNow)$|` +
		`__vdso_|code in \[vdso\])`)
	// growing copies or clears what it has allocated, which goes when the allocation does.
	growing = regexp.MustCompile(`^(?:runtime\.(?:growslice|slicebytetostring|stringtoslice|convT|makemap)|` +
		`internal/runtime/maps\.\(\*(?:table|Map)\)\.(?:rehash|grow))`)
)

// preemption marks time that is no cause of the workload's. A busy host has far more of it.
const preemption record.Cause = "preemption"

// causeOf returns "" for a function whose time is the code's own.
func causeOf(function string) record.Cause {
	function, _, _ = strings.Cut(function, evidence.NamesakeMark)
	switch {
	case allocating.MatchString(function), collecting.MatchString(function):
		return record.Allocation
	case locking.MatchString(function), mutexes.MatchString(function), scheduling.MatchString(function):
		return record.Contention
	case preempting.MatchString(function):
		return preemption
	case inKernel.MatchString(function):
		return record.System
	}
	return ""
}

// Classifier tells the measured causes, and remembers its answers.
type Classifier struct {
	known map[string]record.Cause
	// locksAreFree makes a mutex the code's own time, as any other atomic instruction is.
	locksAreFree bool
}

// NewClassifier takes any lock for contention.
func NewClassifier() Classifier { return Classifier{known: map[string]record.Cause{}} }

// classifierOf does so only where threads may meet, or where one was seen to find a lock taken.
func classifierOf(p *NativeRun, tuned tuning.Naming) Classifier {
	c := NewClassifier()
	var inLocks, onSlowPaths float64
	for _, s := range slices.Concat(p.Samples, p.Waits) {
		if c.CauseOf(s.Stack) == record.Contention && s.Stack.has(mutexes) {
			inLocks += s.Count
			if s.Stack.FindsLockTaken() {
				onSlowPaths += s.Count
			}
		}
	}
	return Classifier{map[string]record.Cause{}, !p.mayContend() && onSlowPaths <= tuned.Contended*inLocks}
}

func (c Classifier) function(name string) record.Cause {
	cause, known := c.known[name]
	if !known {
		if !c.locksAreFree || !mutexes.MatchString(name) {
			cause = causeOf(name)
		}
		c.known[name] = cause
	}
	return cause
}

// CauseOf goes by the outermost function that has a cause, so that a lock's system call
// is contention. Allocation is allocation wherever it is.
func (c Classifier) CauseOf(s Stack) (cause record.Cause) {
	for _, frame := range s.Frames {
		if outer := c.function(frame.Function); outer != "" && cause != record.Allocation {
			cause = outer
		}
	}
	return cause
}

// Interrupted takes off the start of an asynchronous preemption. The profiler's signal often comes with the
// one that preempts, most of all on a busy host, and then the time was that of the interrupted instruction.
func (s Stack) Interrupted() Stack {
	if len(s) > 1 && s[0].Function() == "runtime.asyncPreempt" {
		return s[1:]
	}
	return s
}

func (s Stack) has(functions *regexp.Regexp) bool {
	for _, frame := range s.Frames {
		if functions.MatchString(frame.Function) {
			return true
		}
	}
	return false
}

// isCollecting tells the work of a collection that is under way, whatever has started it: that of its goroutines, and the write barriers.
func (s Stack) isCollecting() bool { return s.has(barrier) || s.IsBackground() }

// HasMeasuredCause tells a stack whose time is not the code's own.
func (c Classifier) HasMeasuredCause(s Stack) bool { return c.CauseOf(s) != "" }

// FindsLockTaken tells a stack on a lock's slow path.
func (s Stack) FindsLockTaken() bool { return s.has(contending) }

// IsHousekeeping tells the runtime's work in the background, whose amount goes by the clock and not by the code.
func IsHousekeeping(function string) bool {
	return collecting.MatchString(function) || scheduling.MatchString(function) || preempting.MatchString(function)
}

// IsBackground tells a stack that is all the Go runtime's. A name in brackets stands for the kernel.
func (s Stack) IsBackground() (is bool) {
	for _, frame := range s.Frames {
		is = strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/")
		if !is && !strings.HasPrefix(frame.Function, "[") {
			return false
		}
	}
	return is
}

// goesWithAllocation returns the share of a stack's own time that would go if it did not allocate.
func (s Stack) goesWithAllocation(tuned tuning.Gain) float64 {
	for _, frame := range s.Frames {
		switch {
		case growing.MatchString(frame.Function):
			return 1
		case !strings.HasPrefix(frame.Function, "runtime.concatstring"):
		case s[0].Function() == "runtime.memmove":
			return 1 - tuned.KeptCopies
		default:
			return 1
		}
	}
	return 0
}
