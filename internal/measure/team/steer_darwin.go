package team

import "golang.org/x/sys/unix"

// steerToSlowCores gives the calling thread background quality of service,
// which keeps it on the efficiency cores. At the default quality it prefers the
// performance cores. Of the calls that set it, only this one needs no cgo.
func steerToSlowCores() (restore func()) {
	const thread, background = 3, 0x1000 // PRIO_DARWIN_THREAD, PRIO_DARWIN_BG
	// The worker is reported as not pinned whether or not this works.
	_ = unix.Setpriority(thread, 0, background)
	return func() { _ = unix.Setpriority(thread, 0, 0) }
}
