package survey

import "strings"

// isHousekeeping tells the collector, the scheduler and the profiler, whose
// work varies from run to run, from runtime routines that pick code by CPU feature.
func isHousekeeping(function string) bool {
	for _, prefix := range []string{"runtime.", "runtime/", "internal/runtime/"} {
		if strings.HasPrefix(function, prefix) {
			return !strings.HasPrefix(function, "runtime.mem")
		}
	}
	return false
}
