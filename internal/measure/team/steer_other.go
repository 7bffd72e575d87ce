//go:build !darwin

package team

// steerToSlowCores has nothing to add where threads can be pinned.
func steerToSlowCores() (restore func()) { return func() {} }
