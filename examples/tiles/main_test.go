package main

import (
	"strings"
	"testing"
)

func TestTilesFitTheMeasuredCaches(t *testing.T) {
	var out strings.Builder
	// Half of each holds 230 rows of 16, 180 rows of 230, and 5744 columns of 230.
	if err := run([]string{"../../report/testdata/v1-deep/profile.json"}, &out); err != nil ||
		!strings.Contains(out.String(), "kc=230 mc=180 nc=5744") {
		t.Errorf("got %q, %v", &out, err)
	}
}
