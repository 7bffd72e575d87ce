package kernels

import (
	"fmt"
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
	// Line is the distance between the nodes of a chase: a multiple of 8, or 0 for 64.
	Line int
}

// check holds m to what keeps the kernel's assembly, which checks nothing, inside m.Bytes.
func (m Memory) check(k *spec.Kernel) error {
	const word = 8
	if m.Size <= 0 {
		return fmt.Errorf("Memory.Size is %d, and must be positive", m.Size)
	}
	if m.Line < 0 {
		return fmt.Errorf("Memory.Line is %d, and must not be negative", m.Line)
	}
	needed, alignment := m.Size, alignmentOf(k)
	switch {
	case k.Shape == spec.Chase && (m.Line%word != 0 || m.Line > m.Size):
		return fmt.Errorf("Memory.Line is %d, and must be a multiple of %d up to the Size of %d", m.Line, word, m.Size)
	case k.Shape == spec.Chase:
		needed = (m.Size/m.Line-1)*m.Line + word
	case k.Shape == spec.Walk && (m.Size&(m.Size-1) != 0 || m.Size < k.Work()):
		return fmt.Errorf("Memory.Size is %d, and must be a power of two from %d", m.Size, k.Work())
	case k.Shape == spec.Stream && m.Size <= len(m.Bytes): // a greater Size could overflow
		needed = arrange(k, m.Size).end
	}
	if len(m.Bytes) < needed {
		return fmt.Errorf("a Size of %d needs %d bytes, and Bytes has %d", m.Size, needed, len(m.Bytes))
	}
	if uintptr(unsafe.Pointer(&m.Bytes[0]))%uintptr(alignment) != 0 {
		return fmt.Errorf("Memory.Bytes must start at a multiple of %d", alignment)
	}
	return nil
}

// alignmentOf returns what the kernel's moves may fault without.
func alignmentOf(k *spec.Kernel) int {
	if k.Scalable {
		return 16
	}
	return k.Width
}

// arrangement is where a Stream kernel's arrays lie in its memory.
type arrangement struct {
	steps     int // in a pass
	stride    int // from one stream of an array to the next
	arraySpan int // from one array to the next
	end       int
}

func arrange(k *spec.Kernel, size int) arrangement {
	a := arrangement{steps: max(1, size/(k.Arrays()*k.Vectors*k.Width))}
	length := a.steps * k.Advance()
	if length < page {
		a.stride = length
		a.arraySpan = roundUp(k.Streams*a.stride, page) + page/2
	} else {
		// Streams start at evenly spread offsets within a page, so that they use
		// different cache sets and a load never trails a store by exactly 4 KiB.
		a.stride = roundUp(length, page) + page/(k.Arrays()*k.Streams)&^(spec.LineBytes-1)
		a.arraySpan = k.Streams * a.stride
	}
	a.end = (k.Arrays()-1)*a.arraySpan + k.Streams*a.stride
	return a
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
