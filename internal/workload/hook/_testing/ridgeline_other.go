//go:build !linux

package testing

func rlMove() {}

func rlIgnoreChildren() {}

func rlTicksOften() bool { return false }

type rlAlarms map[int]int

func rlNewAlarms() rlAlarms { return nil }

func (rlAlarms) setOnNewThreads() {}

func (rlAlarms) close() {}
