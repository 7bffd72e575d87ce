package kernels

import (
	"bytes"
	"fmt"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// Check runs the kernel and its plain Go twin on equal inputs, and returns an
// error unless they leave equal results and equal memory, guards included.
// A kernel that faults fails too, on Linux also by an illegal instruction.
func (k Kernel) Check() (err error) {
	const size = 32 << 10
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer trapIllegalInstructions()()
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("kernel %s faults on this CPU", k.Name)
		}
	}()
	if k.spec.Computes() {
		return k.compare(size, []int{3})
	}
	// Part of a pass, then the rest of it, whole passes and another part.
	return k.compare(size, []int{1, 3*size/k.Work + 2})
}

// compare calls Run once for each of steps, on a working set of size bytes.
func (k Kernel) compare(size int, steps []int) error {
	twin := k
	twin.run = k.twin()
	if !bytes.Equal(k.outcome(size, steps), twin.outcome(size, steps)) {
		return fmt.Errorf("kernel %s differs from its plain Go twin", k.Name)
	}
	return nil
}

// outcome returns all that a run can have changed.
func (k Kernel) outcome(size int, steps []int) []byte {
	const guard = page
	block := aligned(guard + size + Slack + guard)
	// Scrambled, so that the XOR of the wrong vectors is not the XOR of the right ones.
	for i, values := 0, lanes[float64](block); i < len(values); i++ {
		values[i] = float64(1 + uint32(i)*2654435761>>8)
	}
	loop := k.Bind(Memory{Bytes: block[guard : len(block)-guard], Size: size, Line: spec.LineBytes})
	var outcome []byte
	for _, n := range steps {
		loop.Run(n)
		outcome = append(outcome, bytesAt(loop.args.Regs, 0, k.spec.Registers()*k.spec.Width)...)
	}
	switch {
	case k.spec.Shape == spec.Chase:
		return fmt.Append(outcome, uintptr(loop.args.Src)-uintptr(unsafe.Pointer(&block[0])))
	case k.spec.Computes():
		return slices.Concat(outcome, bytesAt(loop.args.Dst, 0, k.spec.Accumulators()*k.spec.Width), block)
	default:
		return append(fmt.Append(outcome, loop.args.Cursor), block...)
	}
}
