package main

import (
	"strings"
	"testing"
)

func TestTilesFitTheWorkingSets(t *testing.T) {
	var out strings.Builder
	// 24 KiB hold 384 rows of 16; 512 KiB hold 336 rows of 384; 4 MiB hold 2720 columns of 384.
	if err := run([]string{"../../report/testdata/v1/profile.json"}, &out); err != nil ||
		!strings.Contains(out.String(), "kc=384 mc=336 nc=2720") {
		t.Errorf("got %q, %v", &out, err)
	}
}
