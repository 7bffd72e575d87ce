package kernels

import (
	"math/rand/v2"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// Slack is the room that a bandwidth kernel needs past its working set, to
// keep its streams from aliasing.
const Slack = 64 << 10

const page = 4096

// Memory is a working set.
type Memory struct {
	// Bytes starts on a page boundary, holds finite non-zero float64 values and
	// is at least Size+Slack long. A chase overwrites one word in each line,
	// and may start at any word of the first.
	Bytes []byte
	// Size is the working set in bytes: a multiple of 2 KiB, at least 4 KiB,
	// and a power of two for the random and strided tasks.
	Size int
	// Line is the distance between the nodes of a chase.
	Line int
}

// Loop is a kernel attached to its memory. It keeps its position from one Run
// to the next, and is for one goroutine at a time.
type Loop struct {
	// Pass is the number of steps that visit the working set once.
	Pass int

	spec     spec.Kernel
	run      entry
	args     spec.Args
	start    spec.Args // a Stream's arrays at position 0
	position int
	memory   Memory
	primed   byte // keeps Prime's loads from being optimized away
}

// Bind attaches the kernel to m, which arithmetic kernels ignore.
func (k Kernel) Bind(m Memory) *Loop {
	l := &Loop{Pass: 1, spec: k.spec, run: k.run, memory: m}
	l.args.Regs = unsafe.Pointer(unsafe.SliceData(registerImages(&k.spec)))
	base := unsafe.Pointer(unsafe.SliceData(m.Bytes))
	switch k.spec.Shape {
	case spec.Stream:
		l.layOut(m)
	case spec.Walk:
		l.Pass = m.Size / k.Work
		l.args.Src, l.args.Stride = base, uintptr(m.Size-1)
	case spec.Chase:
		l.Pass = max(1, m.Size/m.Line/spec.ChaseLoads)
		l.args.Src = base
		linkCycle(m)
	}
	if k.spec.Computes() {
		l.args.Dst = unsafe.Pointer(unsafe.SliceData(aligned(k.spec.Accumulators() * k.spec.Width)))
	}
	return l
}

// layOut places the arrays and their streams. The destination comes first, so
// data only ever flows towards lower addresses and cannot grow without bound
// when cases share an arena.
func (l *Loop) layOut(m Memory) {
	s := &l.spec
	l.Pass = max(1, m.Size/(s.Arrays()*s.Vectors*s.Width))
	length := l.Pass * s.Advance()
	// Streams start at evenly spread offsets within a page, so that they use
	// different cache sets and a load never trails a store by exactly 4 KiB.
	stride := length
	if length >= page {
		stride = roundUp(length, page) + page/(s.Arrays()*s.Streams)&^(spec.LineBytes-1)
	}
	arraySpan := s.Streams * stride
	if length < page {
		arraySpan = roundUp(arraySpan, page) + page/2
	}
	array := func(i int) unsafe.Pointer {
		return unsafe.Pointer(&m.Bytes[min(i, s.Arrays()-1)*arraySpan:][:s.Streams*stride][0])
	}
	l.args.Stride = uintptr(stride)
	l.start.Dst, l.start.Src, l.start.Src2 = array(0), array(1), array(2)
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// linkCycle joins the lines into one random cycle by Sattolo's shuffle, in
// place. The seed is fixed so that runs compare.
func linkCycle(m Memory) {
	nodes := m.Size / m.Line
	node := func(i int) *uintptr { return (*uintptr)(unsafe.Pointer(&m.Bytes[i*m.Line])) }
	for i := range nodes {
		*node(i) = uintptr(unsafe.Pointer(node(i)))
	}
	random := rand.New(rand.NewPCG(uint64(nodes), 1))
	// Drawing a batch of partners first lets the cache misses of the swaps overlap.
	var partners [64]int
	for i := nodes - 1; i > 0; {
		batch := partners[:min(i, len(partners))]
		for j := range batch {
			batch[j] = random.IntN(i - j)
		}
		for _, partner := range batch {
			a, b := node(i), node(partner)
			*a, *b = *b, *a
			i--
		}
	}
}

// Prime loads the working set into the caches, in address order. A chase cannot
// do that for itself: it fills a shared L3 so slowly that other tenants evict
// each line before the chase comes round to it again.
func (l *Loop) Prime() {
	for i := 0; i < l.memory.Size; i += l.memory.Line {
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
		n, passes := min(steps, l.Pass-l.position), 1
		if n == l.Pass {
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
		l.position = (l.position + n) % l.Pass
		steps -= n * passes
	}
}
