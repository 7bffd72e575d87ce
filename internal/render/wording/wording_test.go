package wording

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

// A finding is a struct in a findings.go that embeds its marker, or a Remedy.
func TestEveryFindingIsWorded(t *testing.T) {
	var source strings.Builder
	own, _ := filepath.Glob("*.go")
	for _, path := range own {
		source.Write(testenv.Read(t, path))
	}
	declaration := regexp.MustCompile(`(?m)^\t([A-Z]\w+) struct ?\{|^\t([A-Z]\w+) +(?:Remedy = iota \+ 1 )?// [a-z]`)
	paths, _ := filepath.Glob("../../analysis/*/findings.go")
	findings := 0
	for _, path := range paths {
		for _, match := range declaration.FindAllStringSubmatch(string(testenv.Read(t, path)), -1) {
			findings++
			name := filepath.Base(filepath.Dir(path)) + "." + match[1] + match[2]
			if !strings.Contains(source.String(), "case "+name+":") {
				t.Errorf("%s has no wording", name)
			}
		}
	}
	if findings < 60 {
		t.Errorf("only %d findings were found", findings)
	}
}
