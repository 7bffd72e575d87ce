package measure

import (
	"fmt"
	"io/fs"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/host/cputime"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Shares of time above which a figure is likely to be bent.
const (
	stealLimit     = 0.02
	offCPULimit    = 0.05
	otherLoadLimit = 0.25 // CPUs
	minTicks       = 50   // per CPU; fewer say nothing
)

// noise watches for what takes the CPUs from the workers.
type noise struct {
	before         cputime.Ticks
	worked, offCPU float64
}

func (n *noise) start(root fs.FS) { *n = noise{before: cputime.Read(root, nil)} }

func (n *noise) observe(window time.Duration, offCPU float64) {
	n.worked += window.Seconds()
	n.offCPU += window.Seconds() * offCPU
}

func (n *noise) warnings(root fs.FS) (warnings []string) {
	if share := n.offCPU / n.worked; share > offCPULimit {
		warnings = append(warnings, record.KeptOff.Warning(share))
	}
	after := cputime.Read(root, nil)
	elapsed := (after.Total - n.before.Total) / float64(after.CPUs)
	if after.CPUs == 0 || n.before.CPUs == 0 || elapsed < minTicks {
		return warnings
	}
	busy, steal := after.Busy-n.before.Busy, after.Steal-n.before.Steal
	if share := steal / (busy + steal); share > stealLimit {
		warnings = append(warnings, record.Stolen.Warning(share))
	}
	if others := (busy - (after.Own - n.before.Own)) / elapsed; others > otherLoadLimit {
		warnings = append(warnings,
			fmt.Sprintf("Other processes kept %.1f CPUs busy during the run, and may have taken cache, "+
				"bandwidth or clock speed.", others))
	}
	return warnings
}
