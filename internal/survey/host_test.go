package survey

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// hostWith has a neighbour beside the cases that a function names. It keeps the parts that were asked of it.
func hostWith(asked *[]record.HostPart, isShared func(record.HostPart, record.Name) bool) *hostCosts {
	measure := func(_ context.Context, part record.HostPart) (text []byte, _ error) {
		*asked = append(*asked, part)
		for _, name := range part.Again {
			figures := "12 GOP/s 4 OP/cycle 12 quiet-GOP/s 4 quiet-OP/cycle 1 quiet-share"
			if isShared(part, name) {
				figures = "6 GOP/s 2 OP/cycle 0 quiet-share"
			}
			text = fmt.Appendf(text, "Benchmark%v 1 %s\n", name, figures)
		}
		return append(text, "PASS\n"...), nil
	}
	return &hostCosts{measure: measure, progress: func(string) {}, tuned: tuning.Default()}
}

func TestOnlyDistortedCostsAreRetakenAndOnAnotherCore(t *testing.T) {
	var asked []record.HostPart
	h := hostWith(&asked, func(part record.HostPart, name record.Name) bool { return !part.Elsewhere && name.Kind == record.Loads })
	for range 3 {
		h.glance(t.Context())
	}
	if len(asked) != 2 || len(asked[1].Again) != 1 || len(pipeline.Distorted(h.profile)) > 0 {
		t.Errorf("it asked for %+v, and has %s", asked, h.Text)
	}
	if kept := h.measured().Text; kept != "" {
		t.Errorf("no workload has needed the costs, and yet the evidence has %s", kept)
	}
}

func TestANeighbourThatNeverRestsEndsTheWait(t *testing.T) {
	var asked []record.HostPart
	h := hostWith(&asked, func(record.HostPart, record.Name) bool { return true })
	h.glance(t.Context())
	first := h.Text
	if h.retake(t.Context(), time.Millisecond, pipeline.Distorted) || len(asked) < 2 || h.Text != first {
		t.Errorf("after %d tries it has %s", len(asked), h.Text)
	}
}
