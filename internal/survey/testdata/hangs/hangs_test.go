package hangs

import (
	"os"
	"strconv"
	"testing"
	"time"
)

func BenchmarkUnderValgrind(b *testing.B) {
	if os.Getenv("LD_PRELOAD") != "" {
		time.Sleep(time.Hour)
	}
	for b.Loop() {
		strconv.Itoa(12345)
	}
}

func BenchmarkAlways(*testing.B) { time.Sleep(time.Hour) }
