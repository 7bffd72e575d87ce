//go:build !linux && !windows

package team

import "time"

func pin(int) (unpin func() bool, ok bool) { return func() bool { return true }, false }

func isPinned(int) bool { return false }

func threadTime() time.Duration { return -1 }
