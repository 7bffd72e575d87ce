package testing

import (
	"syscall"
	"time"
)

func rlUsageNow() rlUsage {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()
	syscall.GetProcessTimes(process, &created, &exited, &kernel, &user)
	const tick = 100 * time.Nanosecond
	length := func(t syscall.Filetime) time.Duration {
		return tick * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return rlUsage{user: length(user), kernel: length(kernel)}
}

// rlConnect does nothing, since the runner leads no steps here.
func rlConnect() {}
