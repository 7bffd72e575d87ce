//go:build !linux

package counters

import "github.com/ridgeline-go/ridgeline/internal/pmu/topdown"

func start() (finish func() topdown.Reading) { return func() (none topdown.Reading) { return none } }
