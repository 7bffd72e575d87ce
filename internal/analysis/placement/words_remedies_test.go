package placement

import (
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

func TestARemedyGivesALineNoOtherShareThanTheTable(t *testing.T) {
	line := record.Quoted{Position: "a.go:15", Function: "a.F"}
	w := new(Workload)
	w.Lines = []record.HotLine{{Quoted: line, Share: 0.692}}
	for share, want := range map[float64]string{
		0.688: "69% of the time goes to a.go:15 in a.F.",
		0.66:  "66% of the time goes to a part of a.go:15 in a.F.",
		0.72:  "72% of the time goes to the code around a.go:15 in a.F.",
	} {
		if got := w.remedy(record.Remedy{RemedyStep: record.RemedyStep{Quoted: line, Share: share}}); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACallInALoopsHeaderIsNotGivenTheLoopsTrips(t *testing.T) {
	for code, want := range map[string]bool{"for _, w := range find(s) {": false, "format(s)": true} {
		step := record.RemedyStep{Quoted: record.Quoted{Position: "a.go:15", Code: code}, Share: 0.5, Runs: 200}
		if got := new(Workload).placeOfStep(step, true); strings.Contains(got, "runs 200 times") != want {
			t.Errorf("got %q", got)
		}
	}
}
