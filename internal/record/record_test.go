package record

import (
	"io"
	"strings"
	"testing"
)

func TestParseName(t *testing.T) {
	for text, ours := range map[string]bool{
		"Memory/level=RAM/policy=single/mode=triad": true, "Scaling/level=L1/workers=12": true, "Clock/policy=physical": true,
		"Ceiling/dtype=int64/policy=single/kind=logic": true,
		"Memory/level=L1/policy=single/mode=triad":     false, "Memory/level=L9/policy=single/mode=read": false,
		"Memory": false, "Clock/single": false, "Clock/policy=": false, "Clock/policy=single/more": false,
		"Scaling/level=L1/workers=0": false, "Scaling/level=L1/workers=01": false,
	} {
		if name, ok := ParseName(text); ok != ours || ok && name.String() != text {
			t.Errorf("ParseName(%q) = %v, %v", text, name, ok)
		}
	}
}

func TestALineThatWouldBreakBenchstatIsRefused(t *testing.T) {
	if (Line{Warning: strings.Repeat("x", maxLine)}).Write(io.Discard) == nil {
		t.Error("it was written")
	}
}
