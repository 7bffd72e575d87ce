package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func TestWhichBenchmarksNeedMoreLines(t *testing.T) {
	const unprobed = -1
	for _, c := range []struct {
		lines, quiet int
		spread       float64
		want         bool
	}{
		{10, 10, 0.01, false}, {10, 10, 0.2, true}, {20, 10, 0.2, false}, {25, 9, 0.01, true}, {25, 0, 0.01, true},
		{10, unprobed, 0.03, false}, {10, unprobed, 0.2, true}, {20, unprobed, 0.2, false},
	} {
		var text strings.Builder
		for line := range c.lines {
			value := 100 * (1 + c.spread*float64(line%2))
			fmt.Fprintf(&text, "BenchmarkA 1 %v ns/op", value)
			if line < c.quiet {
				fmt.Fprintf(&text, " %v quiet-cycles/op", value)
			}
			if c.quiet != unprobed {
				text.WriteString(" 0.5 quiet-share")
			}
			text.WriteString("\n")
		}
		result, err := analysis.OfText(strings.NewReader(text.String()))
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Imprecise()[record.BenchmarkID{Name: "A"}]; got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
