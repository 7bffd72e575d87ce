package measure

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// twoCores has an L3 that only its first core reaches.
func twoCores() *topology.Host {
	host := &topology.Host{Allowed: []int{0, 1}, Cores: []topology.Core{{CPUs: []int{0}}, {CPUs: []int{1}}}}
	add := func(level int, size int64, cpu int) {
		host.Caches = append(host.Caches, topology.Cache{
			Level: level, Kind: topology.Unified, Size: size, LineSize: 64, CPUs: []int{cpu}, Confidence: topology.Detected,
		})
	}
	for cpu := range 2 {
		add(1, 32*bytesize.KiB, cpu)
		add(2, bytesize.MiB, cpu)
	}
	add(3, 24*bytesize.MiB, 0)
	return host
}

func sessionOf(t *testing.T, options Options) *Session {
	t.Helper()
	plan, err := NewPlan(twoCores(), options)
	if err != nil {
		t.Fatal(err)
	}
	return &Session{Plan: plan, layout: layout{}.with(plan.Cases...)}
}

func TestACoreOutsideACacheIsLeftOutOfItsCases(t *testing.T) {
	s := sessionOf(t, Options{Bench: "Memory/L3/physical/read"})
	if workers := s.Cases[0].Workers; len(workers) != 1 || workers[0].CPU != 0 {
		t.Errorf("got the workers %+v", workers)
	}
}

func TestRefusedMemoryCostsOnlyTheCasesThatNeedIt(t *testing.T) {
	s := sessionOf(t, Options{Bench: "Memory//single/read"})
	s.keepFitting(func(l layout) error {
		if l.size() > 100*bytesize.MiB {
			return errors.New("refused")
		}
		return nil
	})
	var kept []roofline.Level
	for _, c := range s.Cases {
		kept = append(kept, c.Name.Level)
	}
	if slices.Contains(kept, roofline.RAM) || !slices.Contains(kept, roofline.L1) || s.Skipped[len(s.Skipped)-1].Reason != "refused" {
		t.Errorf("kept %v and skipped %v", kept, s.Skipped)
	}
}

func TestBlocksGrowToWholeHugePagesWithinTheBudget(t *testing.T) {
	const hugePage = 512 * bytesize.MiB
	for budget, wantWhole := range map[int64]int{2 * hugePage: 2, hugePage + 200*bytesize.MiB: 1} {
		s := sessionOf(t, Options{Bench: "Memory/RAM/physical/read", Budget: budget})
		s.Warnings = nil
		whole, total := 0, int64(0)
		for _, size := range s.onWholeHugePages(hugePage) {
			total += size
			if size%hugePage == 0 {
				whole++
			}
		}
		warned := strings.Contains(strings.Join(s.Warnings, " "), "huge page")
		if whole != wantWhole || total > budget || warned != (wantWhole < 2) {
			t.Errorf("a budget of %d gave %d whole blocks, %d bytes and %q", budget, whole, total, s.Warnings)
		}
	}
}
