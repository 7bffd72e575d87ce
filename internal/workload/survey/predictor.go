package survey

import (
	"math"

	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
)

// markRepeats finds the branches that a predictor could learn by heart. It takes a few iterations to tell.
func (e *evidence) markRepeats(c counts) {
	const leastIterations = 4
	for _, in := range e.code {
		in.Repeated = c.iterations >= leastIterations && repeatsExactly(c.counted[in.site], c.iterations)
	}
}

// repeatsExactly tells a branch that goes each way equally often in every iteration, as it does when they have one input.
func repeatsExactly(branch *callgrind.Events, iterations float64) bool {
	for _, count := range branch.Taken {
		if math.Mod(count, iterations) != 0 {
			return false
		}
	}
	return math.Mod(branch.Executed, iterations) == 0
}
