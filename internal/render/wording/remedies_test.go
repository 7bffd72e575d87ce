package wording

import (
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func TestOnlyCodeNearItsRoofIsAtALinksLimit(t *testing.T) {
	var streaming record.Finding
	streaming.Cause, streaming.Share, streaming.Level = record.Bandwidth, 1, "RAM"
	for fraction, want := range map[float64]string{0.58: "The roof is higher", 0.95: "It is at the limit"} {
		w := &placement.Workload{Level: "RAM", Roof: &placement.Roof{Fraction: fraction}}
		if got := remedyFor(w, streaming); !strings.HasPrefix(got, want) {
			t.Errorf("at %v of its roof: %s", fraction, got)
		}
	}
}
