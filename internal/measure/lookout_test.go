package measure

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

func TestWorkersNeedNotBeQuietInTheSameSample(t *testing.T) {
	held, first, second := heldTallies{}, []quiet.Tally{quietly(64, 3), {}}, []quiet.Tally{{}, quietly(62, 3)}
	if held.keep(first); held.complete(first) || !held.complete(second) {
		t.Fatal("only both samples together are enough")
	}
	var sum float64
	for _, tally := range held.take(second) {
		_, perCycle := tally.Rates()
		sum += perCycle
	}
	if sum != 126 || held.complete(second) {
		t.Errorf("the sum is %v, and the first sample could be used again: %v", sum, held.complete(second))
	}
}
