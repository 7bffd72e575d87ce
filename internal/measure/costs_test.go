package measure

import (
	"slices"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func TestARetakeHasOnlyTheCasesThatItNames(t *testing.T) {
	inL1 := record.Name{Family: record.Memory, Level: roofline.L1, Policy: roofline.Single, Mode: record.Read}
	inL2 := inL1
	inL2.Level = roofline.L2
	again := []record.Name{record.CoreCase(record.VectorLoads), inL1}
	pattern, err := benchmatch.Compile(patternOf(record.HostPart{Again: again}))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range append([]record.Name{record.CoreCase(record.VectorLoads.Latency()), record.CoreCase(record.Loads), inL2}, again...) {
		if got := pattern.Match(name.String()); got != slices.Contains(again, name) {
			t.Errorf("that %v is retaken is %v", name, got)
		}
	}
}
