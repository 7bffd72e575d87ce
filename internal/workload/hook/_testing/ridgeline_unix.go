//go:build unix

package testing

import (
	"syscall"
	"time"
)

func rlUsageNow() rlUsage {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return rlUsage{time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano()), int64(usage.Minflt + usage.Majflt)}
}
