package record

import (
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestParseName(t *testing.T) {
	for text, ours := range map[string]bool{
		"Memory/level=RAM/policy=single/mode=triad": true, "Scaling/level=L1/workers=12": true,
		"Clock/policy=physical":                        true,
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

func TestEveryRowCanBePublished(t *testing.T) {
	owners := map[Section]Family{}
	for _, row := range table {
		if owner, taken := owners[row.Section]; taken && !row.Section.IsList() {
			t.Errorf("%s would overwrite %s in a profile: give it a list as its section", row.Family, owner)
		}
		owners[row.Section] = row.Family
		for _, unit := range append(slices.Collect(maps.Values(row.UnitByKind)), row.Unit) {
			if unit != "" && unit.Facts().Key == "" {
				t.Errorf("%s: suiteUnits has no JSON key for %s", row.Family, unit)
			}
		}
		if row.PerCycle != "" && row.PerCycle.Facts().Better == "" {
			t.Errorf("%s: suiteUnits lacks %s", row.Family, row.PerCycle)
		}
		if row.Beside != "" && (row.Beside != GBps || row.PerCycle != "") {
			t.Errorf("%s: a profile has room for one second unit, and calls Beside traffic_gbps", row.Family)
		}
	}
}
