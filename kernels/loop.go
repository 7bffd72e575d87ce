package kernels

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// Loop is a kernel attached to its memory. It keeps its position from one Run
// to the next, and is for one goroutine at a time.
type Loop struct {
	// Pass is the number of steps that visit the working set once.
	Pass int

	spec     spec.Kernel
	run      entry
	args     spec.Args
	start    spec.Args // a Stream's arrays at position 0
	pass     int       // a copy of Pass that no caller can change
	position int
	memory   Memory
	primed   byte // keeps Prime's loads from being optimized away
}

// Bind attaches the kernel to m, which arithmetic kernels ignore. Like an index
// that is out of range, memory that the kernel would overrun or fault on is a
// mistake in the program: Bind panics, with an error that says what is wrong.
func (k Kernel) Bind(m Memory) *Loop {
	m.Line = cmp.Or(m.Line, spec.LineBytes)
	if k.spec.Shape == spec.Arithmetic || k.spec.Shape == spec.Core {
		m = Memory{}
	} else if err := m.check(&k.spec); err != nil {
		panic(fmt.Errorf("kernels: cannot bind %s: %w", k.Name, err))
	}
	l := &Loop{pass: 1, spec: k.spec, run: k.run, memory: m}
	l.args.Regs = unsafe.Pointer(unsafe.SliceData(registerImages(&k.spec)))
	base := unsafe.Pointer(unsafe.SliceData(m.Bytes))
	switch k.spec.Shape {
	case spec.Stream:
		l.layOut(m)
	case spec.Walk:
		l.pass = m.Size / k.spec.Work()
		l.args.Src, l.args.Stride = base, uintptr(m.Size-1)
	case spec.Chase:
		l.pass = max(1, m.Size/m.Line/spec.ChaseLoads)
		l.args.Src = base
		linkCycle(m, k.spec.Window)
	}
	l.Pass = l.pass
	if k.spec.Computes() {
		l.args.Dst = unsafe.Pointer(unsafe.SliceData(aligned(k.spec.Accumulators() * k.spec.Width)))
	}
	return l
}

// layOut places the arrays and their streams. The destination comes first, so
// data only ever flows towards lower addresses and cannot grow without bound
// when cases share an arena.
func (l *Loop) layOut(m Memory) {
	at := arrange(&l.spec, m.Size)
	array := func(i int) unsafe.Pointer { return unsafe.Pointer(&m.Bytes[min(i, l.spec.Arrays()-1)*at.arraySpan]) }
	l.pass, l.args.Stride = at.steps, uintptr(at.stride)
	l.start.Dst, l.start.Src, l.start.Src2 = array(0), array(1), array(2)
}

// Prime loads the working set into the caches, in address order. A chase cannot
// do that for itself: it fills a shared L3 so slowly that other tenants evict
// each line before the chase comes round to it again.
func (l *Loop) Prime() {
	for i := 0; i < min(l.memory.Size, len(l.memory.Bytes)); i += l.memory.Line {
		l.primed += l.memory.Bytes[i]
	}
}

// Run does steps steps. Assembly cannot be preempted, so keep each call short;
// Run is never inlined, which gives the scheduler a safe point between calls.
//
//go:noinline
func (l *Loop) Run(steps int) {
	if l.spec.Shape != spec.Stream {
		if steps > 0 {
			l.args.Steps = uintptr(steps)
			l.run(&l.args)
		}
		return
	}
	for steps > 0 {
		n, passes := min(steps, l.pass-l.position), 1
		if n == l.pass {
			passes = steps / n
		}
		offset := l.position * l.spec.Advance()
		if !l.spec.Computes() {
			l.args.Dst = unsafe.Add(l.start.Dst, offset)
		}
		l.args.Src = unsafe.Add(l.start.Src, offset)
		l.args.Src2 = unsafe.Add(l.start.Src2, offset)
		l.args.Steps, l.args.Passes = uintptr(n), uintptr(passes)
		l.run(&l.args)
		l.position = (l.position + n) % l.pass
		steps -= n * passes
	}
}
