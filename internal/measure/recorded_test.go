package measure

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// expected is what hwloc and lscpu say of a machine. nil is where they cannot tell.
type expected struct {
	Threads  int                `json:"logical_threads"`
	Cores    int                `json:"physical_cores"`
	Packages *int               `json:"packages"`
	Nodes    *int               `json:"numa_nodes"`
	Classes  []record.CoreClass `json:"core_classes"`
	Caches   []expectedCache    `json:"caches"`
}

type expectedCache struct {
	Level     int    `json:"level"`
	Kind      string `json:"kind"`
	Size      int64  `json:"size_bytes"`
	Instances int    `json:"instances"`
	Sharing   int    `json:"sharing_threads"`
}

func TestRecordedMachines(t *testing.T) {
	for _, archive := range testenv.Shared(t, "topology/*.tar.gz") {
		name := strings.TrimSuffix(archive, ".tar.gz")
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			host, err := topology.FromFS(testenv.Sysroot(t, archive))
			if err != nil {
				t.Fatal(err)
			}
			var want expected
			if err := json.Unmarshal(testenv.Read(t, name+".json"), &want); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, asExpected(host, want)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if strings.Contains(name, "cgroup2") && !slices.Equal(host.Allowed, []int{0, 1, 2, 3, 4, 5}) {
				t.Errorf("allowed CPUs are %v", host.Allowed)
			}
			plan, err := NewPlan(host, Options{})
			if err != nil {
				t.Fatal(err)
			}
			checkSound(t, host, plan)
			deep, err := NewPlan(host, Options{Deep: true})
			if t.Log(plan.Estimate(), deep.Estimate()); err != nil ||
				plan.Estimate() > 3*time.Minute || deep.Estimate() > 15*time.Minute {
				t.Errorf("the estimates are too long: %v", err)
			}
		})
	}
}

func asExpected(host *topology.Host, want expected) expected {
	summary := Summarize(host)
	got := expected{Threads: summary.Threads, Cores: len(host.Cores), Caches: []expectedCache{}}
	if want.Packages != nil {
		got.Packages = &summary.Packages
	}
	if want.Nodes != nil {
		got.Nodes = &summary.Nodes
	}
	if want.Classes != nil {
		got.Classes = summary.Classes
	}
	for _, c := range summary.Caches {
		if c.Confidence == string(topology.Fallback) {
			c.Size = 0
		}
		if c.Size > 0 || len(want.Caches) > 0 {
			got.Caches = append(got.Caches, expectedCache{c.Level, c.Kind, c.Size, c.Instances, c.Sharing})
		}
	}
	return got
}

type failer interface {
	Errorf(format string, args ...any)
}

// checkSound holds a plan to the host's limits, by its own arithmetic.
func checkSound(t failer, host *topology.Host, plan *Plan) {
	if size := (layout{}).with(plan.Cases...).size(); size > plan.Options.Budget {
		t.Errorf("the plan takes %d bytes of a budget of %d", size, plan.Options.Budget)
	}
	coreOf := map[int]int{}
	for i, core := range host.Cores {
		for _, cpu := range core.CPUs {
			coreOf[cpu] = i
		}
	}
	for _, c := range plan.Cases {
		busy := map[int]bool{}
		for _, w := range c.Workers {
			if !slices.Contains(host.Allowed, w.CPU) || !slices.Contains(host.Allowed, w.FirstTouch) ||
				busy[coreOf[w.CPU]] {
				t.Errorf("%v: CPU %d is not allowed, or shares a core", c.Name, w.CPU)
			}
			busy[coreOf[w.CPU]] = true
		}
		if c.Name.Level != "" {
			checkWorkingSets(t, host, c)
		}
	}
}

func checkWorkingSets(t failer, host *topology.Host, c *Case) {
	load := map[*topology.Cache]int64{}
	var total, reached int64
	for _, w := range c.Workers {
		total += w.Bytes
		for level := 1; level <= 3; level++ {
			if cache := host.CacheOf(w.CPU, level); cache != nil {
				load[cache] += w.Bytes
			}
		}
	}
	named := record.CacheNumber(c.Name.Level)
	for cache, bytes := range load {
		reached += cache.Size
		switch {
		case cache.Level == named && named < 3 && bytes > cache.Size/2, cache.Level == named && bytes > 3*cache.Size:
			t.Errorf("%v: %d bytes overflow an L%d of %d", c.Name, bytes, cache.Level, cache.Size)
		case cache.Level < named && bytes <= cache.Size:
			t.Errorf("%v: %d bytes fit in an L%d of %d", c.Name, bytes, cache.Level, cache.Size)
		}
	}
	if c.Name.Pattern == record.Random || c.Name.Pattern == record.Strided {
		total *= 2 // rounded down to a power of two
	}
	if c.Name.Level == roofline.RAM && total < max(8*reached, 256<<20) {
		t.Errorf("%v: %d bytes are too few for caches of %d", c.Name, total, reached)
	}
}
