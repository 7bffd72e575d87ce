package tuning

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func TestARangeHoldsItsGainAndIsNeverTooWide(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		tuned := Default()
		likely := rapid.Float64Range(tuned.Naming.Gain, 1e6).Draw(t, "likely")
		for _, g := range []record.Gain{tuned.Gain.OfCause(likely), tuned.Gain.OfRemedy(likely)} {
			if !(1 < g.Low && g.Low < g.Likely && g.Likely < g.High && g.High/g.Low <= 2.5) {
				t.Errorf("got %+v", g)
			}
		}
	})
}
