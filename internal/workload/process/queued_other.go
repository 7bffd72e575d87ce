//go:build !linux

package process

import "time"

func awaitQueuedTime(int) time.Duration { return 0 }
