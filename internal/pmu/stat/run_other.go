//go:build !linux

package stat

import (
	"errors"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// Run needs Linux.
func Run(Options) (*topdown.Run, int, error) {
	return nil, 0, errors.New("counting a command needs Linux; --from analyses saved `perf stat` output anywhere")
}
