package evidence_test

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

func TestAFunctionIsNamedAsItsCallersDo(t *testing.T) {
	for function, want := range map[string][2]string{
		"strings.(*Builder).Grow":            {"strings", "strings.(*Builder).Grow"},
		"github.com/cespare/xxhash/v2.Sum64": {"github.com/cespare/xxhash/v2", "xxhash.Sum64"},
		"math/rand/v2_test.BenchmarkInt":     {"math/rand/v2_test", "rand_test.BenchmarkInt"},
		"k8s.io/api/core/v1.Resource":        {"k8s.io/api/core/v1", "v1.Resource"},
		"gopkg.in/yaml%2ev3.Marshal":         {"gopkg.in/yaml.v3", "yaml.v3.Marshal"},
		"a.io/b.Map[a.io/c.T]":               {"a.io/b", "b.Map[a.io/c.T]"},
		"ns::operator/(a.b)":                 {"", "ns::operator/(a.b)"},
		"main":                               {"", "main"},
	} {
		if got := [2]string{evidence.PackageOf(function), evidence.ShortName(function)}; got != want {
			t.Errorf("%s: got %q", function, got)
		}
	}
}
