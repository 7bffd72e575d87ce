package placement

import (
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

func TestOnlyCodeNearItsRoofIsAtALinksLimit(t *testing.T) {
	var streaming record.Finding
	streaming.Cause, streaming.Share, streaming.Level = record.Bandwidth, 1, "RAM"
	for fraction, want := range map[float64]string{0.58: "The roof is higher", 0.95: "It is at the limit"} {
		w := &Workload{Level: "RAM", Roof: &Roof{Fraction: fraction}}
		if got := limitOf(w, streaming); !strings.HasPrefix(got, want) {
			t.Errorf("at %v of its roof: %s", fraction, got)
		}
	}
}

func TestAdviceFitsItsEvidence(t *testing.T) {
	of := func(cause record.Cause, particulars record.Particulars) (f record.Finding) {
		f.Cause, f.Share, f.Particulars = cause, 0.9, particulars
		return f
	}
	for wrong, f := range map[string]record.Finding{
		"no prefetcher": of(record.MemoryLatency, record.Particulars{Prefetched: true, Times: 100}),
		"of once":       of(record.MemoryLatency, record.Particulars{Times: 1}),
		"at most":       of(record.Issue, record.Particulars{Kind: record.Width, Limit: 3, TripInstructions: 21, TripCycles: 4.7}),
	} {
		if got := finding(&Workload{Threads: 1}, f); strings.Contains(got, wrong) {
			t.Errorf("got %s", got)
		}
	}
}

func TestAShareThatOverlapsOtherWorkSaysHowMuchWouldGo(t *testing.T) {
	var streaming record.Finding
	streaming.Cause, streaming.Share, streaming.Level = record.Bandwidth, 0.96, "RAM"
	advised := &Workload{Threads: 1}
	advised.Remedies = []record.Remedy{{Cause: record.Bandwidth}}
	for gain, overlaps := range map[float64]bool{4.0 / 3: true, 20: false} {
		streaming.Likely = gain
		for _, w := range []*Workload{advised, {Threads: 1}} {
			got := finding(w, streaming)
			if strings.Contains(got, "meanwhile") != overlaps || overlaps && !strings.Contains(got, "about 25% of the time") {
				t.Errorf("with a gain of %.2f: %s", gain, got)
			}
		}
	}
}
