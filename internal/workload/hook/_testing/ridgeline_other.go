//go:build !linux

package testing

import "time"

func rlMove() {}

func rlMoveToNth(int) {}

func rlIgnoreChildren() {}

func rlTick() time.Duration { return 0 }

type rlAlarms map[int]int

func rlNewAlarms() rlAlarms { return nil }

func (rlAlarms) setOnNewThreads() {}

func (rlAlarms) close() {}
