package apitest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

// Data goes from measure and workload to text, and from there through input and analysis to render.
func TestDataGoesOneWay(t *testing.T) {
	const (
		module    = "github.com/ridgeline-go/ridgeline"
		measuring = `^/(kernels|topology|counters|internal/(survey|gate|workload|host/cgroup|pmu/(perfevent|stat)|measure))|cpuid`
		plotting  = `gonum.org/v1/plot`
	)
	// Each pattern of packages, and what those must not depend on, however indirectly.
	for packages, forbidden := range map[string]string{
		"./roofline":              `.`,
		"./internal/record/...":   measuring + `|^/(report|internal/(input|analysis|render))`,
		"./internal/input/...":    measuring + `|^/(report|internal/(analysis|render))`,
		"./internal/analysis/...": measuring + `|^/(report|internal/(render|published|load))`,
		"./internal/render/...":   measuring + `|^/report`,
		"./cmd/...":               `^/report|` + plotting + `$|liberation(mono|serif|sansbold|sansitalic)`,
		"./report":                measuring + "|" + plotting,
		".":                       plotting,
		// The suite may use the arithmetic of analysis, but never reads a result back.
		"./internal/measure/...": `^/(report|internal/(input|render|workload|analysis($|/(profile|placement|compare))))`,
		// Running a user's code means reading its text. What to run next is for its callers to judge.
		"./internal/workload/...": `^/(report|internal/(analysis|render|measure($|/team|/task)))`,
	} {
		for line := range strings.Lines(testenv.Go(t, nil, "list", "-f",
			`{{.ImportPath}} {{join .Deps " "}}`, packages)) {
			paths := strings.Fields(strings.ReplaceAll(line, module, ""))
			for _, dependency := range paths[1:] {
				first, _, _ := strings.Cut(dependency, "/")
				standard := first != "" && !strings.Contains(first, ".")
				if !standard && regexp.MustCompile(forbidden).MatchString(dependency) {
					t.Errorf("%s depends on %s", paths[0], dependency)
				}
			}
		}
	}
}
