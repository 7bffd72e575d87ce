package process

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// awaitQueuedTime waits for a child's end, and leaves it to be reaped, since its statistics go then.
func awaitQueuedTime(pid int) (queued time.Duration) {
	for errors.Is(unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
	}
	statistics, _ := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", pid))
	_, _ = fmt.Sscan(string(statistics), new(int64), &queued)
	return queued
}
