package gitbench

import (
	"strings"
	"testing"
)

func TestTheFetchCommandHoldsOnlyPlainNames(t *testing.T) {
	for revision, want := range map[string]string{
		"origin/main":           "git fetch --depth=1 origin main:refs/remotes/origin/main",
		"v1.2":                  "git fetch --depth=1 origin tag v1.2 || git fetch --depth=1 origin v1.2:v1.2",
		strings.Repeat("a", 40): "git fetch --depth=1 origin " + strings.Repeat("a", 40),
		"abc123":                "git fetch --unshallow origin",
		"HEAD~3":                "git fetch --unshallow origin",
		"x; echo":               "git fetch --unshallow origin",
	} {
		if got := fetchCommand(revision); got != want {
			t.Errorf("%s: got %q", revision, got)
		}
	}
}
