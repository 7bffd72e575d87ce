//go:build (amd64 || arm64) && !purego

package kernels

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A signal's handler belongs to the process, and gets no argument of ours.
var (
	trapping       sync.Mutex //nolint:gochecknoglobals // see above
	runtimeHandler uintptr    //nolint:gochecknoglobals,unused // read by asArithmeticFault
)

// asArithmeticFault is a signal handler that hands its signal to Go's own as SIGFPE.
func asArithmeticFault() //nolint:unused // only assembly refers to it

func asArithmeticFaultAddress() uintptr

// trapIllegalInstructions makes an illegal instruction panic, as a division by
// zero does, where Go would end the program.
func trapIllegalInstructions() (restore func()) {
	type action struct{ handler, flags, restorer, mask uintptr }
	sigaction := func(set, get *action) bool {
		_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGILL),
			uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), 8, 0, 0)
		return errno == 0
	}
	trapping.Lock()
	var before action
	const ignored = 1 // SIG_IGN; it and SIG_DFL are no code to jump to
	if !sigaction(nil, &before) || before.handler <= ignored {
		return trapping.Unlock
	}
	ours := before
	runtimeHandler, ours.handler = before.handler, asArithmeticFaultAddress()
	sigaction(&ours, nil)
	return func() {
		sigaction(&before, nil)
		trapping.Unlock()
	}
}
