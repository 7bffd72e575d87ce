package trend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/trend"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
)

func TestRunsArePutInOrder(t *testing.T) {
	// Each run is NAME or NAME@TIME.
	for given, want := range map[string]string{
		"run1@1 run10@10 run2@2":       "run1 run2 run10",
		"run1 run10 run2":              "run1 run2 run10",
		"v1.10.0 v1.2.0 v1.9.3":        "v1.2.0 v1.9.3 v1.10.0",
		"001-fa3@1 002-0b9@9 003-c1@3": "001-fa3 002-0b9 003-c1",
		"0b9e@3 77fa@1 c1d0@2":         "77fa c1d0 0b9e",
		"12ab@3 34cd@1 56ef@2":         "34cd 56ef 12ab",
		"c@1 a@2 b@3":                  "c a b",
		"c a b":                        "c a b",
		"c@3 a@2 b@1":                  "a was measured before c",
	} {
		var sides []*compare.Side
		for run := range strings.FieldsSeq(given) {
			name, time, timed := strings.Cut(run, "@")
			text := "BenchmarkA 1 5 ns/op\nPASS\n"
			if timed {
				text = fmt.Sprintf(`# ridgeline {"version":1,"sampling":{"unix_timestamp_ns":%s}}`, time) + "\n" + text
			}
			sides = append(sides, &compare.Side{Label: name, Result: synthetic.Analyse(t, []byte(text))})
		}
		found, err := trend.New(sides, false, nil)
		got := fmt.Sprint(err)
		if err == nil {
			got = ""
			for _, side := range found.Sides {
				got += side.Label + " "
			}
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}

func TestAChangeOfMethodIsNotTheCodes(t *testing.T) {
	found := history(t, 10, func(run int) string {
		method, nanos := "", 100
		if run >= 6 {
			method, nanos = "whole-runs", 130
		}
		return fmt.Sprintf(`# ridgeline {"version":1,"sampling":{"unix_timestamp_ns":1,"method":%q}}`+"\nBenchmarkA 1 %d ns/op\n",
			method, nanos)
	})
	if steps := found.Series[0].Steps; len(steps) != 1 || fmt.Sprint(steps[0].Host) != "[method]" {
		t.Errorf("got %+v", steps)
	}
}
