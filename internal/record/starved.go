package record

import (
	"fmt"
	"math"
)

// Starvation is the format of a run's warning that its workers lacked their CPUs for a share of the time.
// The text has only the sentence, so a reader takes the share from that, and these words are part of the format.
type Starvation string

// The ways to starve.
const (
	KeptOff Starvation = "Workers were kept off their CPUs for %d%% of the time, so the figures are low."
	Stolen  Starvation = "The hypervisor took %d%% of the CPU time (steal), so the figures are low."
)

// Warning words it for a share from 0 to 1.
func (s Starvation) Warning(share float64) string {
	return fmt.Sprintf(string(s), int(math.Round(100*share)))
}

// StarvedShare is the inverse of [Starvation.Warning], and 0 for any other warning.
func StarvedShare(warning string) float64 {
	for _, format := range []Starvation{KeptOff, Stolen} {
		var percent int
		if _, err := fmt.Sscanf(warning, string(format), &percent); err == nil {
			return float64(min(max(percent, 0), 100)) / 100
		}
	}
	return 0
}
