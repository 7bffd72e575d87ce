package compare_test

import (
	"fmt"
	"testing"
)

func TestABenchmarkThatBecameFasterHasNoGrowthToExplain(t *testing.T) {
	surveyed := func(nanos, instructions float64) string {
		const survey = `# ridgeline {"version":1,"survey":{"benchmark":"A-2","profile_samples":1000,` +
			`"functions":[{"name":"m.F","position":"m.go:1","nanos":%v,"instructions":%v}]}}` + "\nPASS\n"
		return samples("A-2", 8, nanos, "ns/op") + fmt.Sprintf(survey, nanos, instructions)
	}
	// In each case the function has more instructions of its own, as when a loop replaces a library's call.
	for nanos, want := range map[float64]int{1000: 0, 6000: 1, 9000: 1} {
		if got := mustCompare(t, "", surveyed(6000, 300), surveyed(nanos, 3000)).Explained; len(got) != want {
			t.Errorf("from 6000 to %v ns: %d benchmarks are explained, want %d", nanos, len(got), want)
		}
	}
}
