package measure

import (
	"fmt"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/curve"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

func TestAProbeSizesOnlyWhatIsUndeclared(t *testing.T) {
	host := &topology.Host{Allowed: []int{0}, Cores: []topology.Core{{CPUs: []int{0}}}, Caches: []topology.Cache{
		{Level: 1, Kind: topology.Data, Size: 32 << 10, LineSize: 64, CPUs: []int{0}, Confidence: topology.Detected},
		{Level: 2, Kind: topology.Unified, Size: 256 << 10, LineSize: 64, CPUs: []int{0},
			Confidence: topology.Fallback},
	}}
	probed := withProbed(host, []curve.Level{
		{Nanos: 1, Bytes: 40 << 10},
		{Nanos: 4, Bytes: 1 << 20}, {Nanos: 20, Bytes: 8 << 20}, {Nanos: 99},
	})
	if got := fmt.Sprint(probed.Caches); got != "[{1 data 32768 64 [0] detected} {2 unified 1048576 64 [0] inferred} {3 unified 8388608 64 [0] inferred}]" {
		t.Errorf("got %s", got)
	}
}

func TestWorkingSetsFollowTheMeasuredCachesWhereTheDeclaredOnesMislead(t *testing.T) {
	const k, m = 1 << 10, 1 << 20
	declaring := func(l1, l2, l3 int64) *topology.Host {
		host := &topology.Host{Allowed: []int{0, 1}, AvailableMemory: 8 << 30}
		for cpu := range 2 {
			host.Cores = append(host.Cores, topology.Core{CPUs: []int{cpu}})
			for i, size := range []int64{l1, l2} {
				host.Caches = append(host.Caches, topology.Cache{Level: i + 1, Kind: topology.Unified, Size: size, LineSize: 64, CPUs: []int{cpu}})
			}
		}
		host.Caches = append(host.Caches, topology.Cache{Level: 3, Kind: topology.Unified, Size: l3, LineSize: 64, CPUs: []int{0, 1}})
		return host
	}
	for name, c := range map[string]struct {
		host           *topology.Host
		given          map[roofline.Level]int64
		brief, careful []float64 // the sizes that each sweep finds
		want           string
	}{
		"a crowded L3 that still holds the sets": {declaring(32*k, 512*k, 32*m), nil, []float64{36 * k, 400 * k}, nil, "map[]"},
		"an emulator's L2":                       {declaring(32*k, 4*m, 16*m), nil, []float64{36 * k, 600 * k}, []float64{36 * k, 600 * k, 20 * m}, "map[L2:524288]"},
		"an understated L2":                      {declaring(32*k, 256*k, 32*m), nil, []float64{50 * k}, []float64{44 * k, 2.2 * m, 28 * m}, "map[L2:2097152]"},
		"too little L3 for both":                 {declaring(32*k, m, 64*m), nil, []float64{36 * k, m, 4 * m}, []float64{36 * k, m, 4 * m}, "map[L3:4194304]"},
		"a passing neighbour":                    {declaring(32*k, 512*k, 32*m), nil, []float64{36 * k, 150 * k}, []float64{36 * k, 400 * k, 9 * m}, "map[]"},
		"a level is not seen":                    {declaring(32*k, 512*k, 32*m), nil, []float64{600 * k}, []float64{600 * k, 9 * m}, "map[]"},
		"the user's size stands":                 {declaring(32*k, 4*m, 16*m), map[roofline.Level]int64{"L2": m}, []float64{36 * k, 300 * k}, nil, "map[L2:1048576]"},
	} {
		plan, err := NewPlan(c.host, Options{Bench: "Memory", Caches: c.given})
		if err != nil {
			t.Fatal(err)
		}
		sizes, host := resize(plan, func(effort sweepEffort) (levels []curve.Level) {
			found := c.brief
			if effort.rounds > 1 {
				found = c.careful
			}
			if found == nil {
				t.Errorf("%s: a needless sweep", name)
			}
			for _, bytes := range append(found, 0) {
				levels = append(levels, curve.Level{Bytes: bytes})
			}
			return levels
		})
		if fmt.Sprint(sizes) != c.want || len(host.Warnings) != len(sizes)-len(c.given) {
			t.Errorf("%s: got %v and %q, want %s", name, sizes, host.Warnings, c.want)
		}
	}
}
