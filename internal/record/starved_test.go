package record

import "testing"

// These are the words of the first release, which stored runs have.
func TestAStoredRunsStarvationIsRead(t *testing.T) {
	for warning, want := range map[string]float64{
		"Workers were kept off their CPUs for 53% of the time, so the figures are low.": 0.53,
		"The hypervisor took 4% of the CPU time (steal), so the figures are low.":       0.04,
		"The hypervisor took some time.":                                                0,
	} {
		if got := StarvedShare(warning); got != want {
			t.Errorf("%q gives %v", warning, got)
		}
	}
}
