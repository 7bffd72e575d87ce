//go:build !linux

package runner

import (
	"os"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// canPause is false, since only Linux tells whether a process is waiting. The sides run one after the other.
const canPause = false

type pauser struct {
	process.Running
	resident int64
}

func (*pauser) sharePage(dir string) (*os.File, error) { return newPage(dir) }

func (*pauser) close() {}

func (*pauser) pause() {}

func (*pauser) resume(int) {}

func (*pauser) look() (cpu int, works bool) { return -1, true }

func (*pauser) queued() time.Duration { return 0 }
