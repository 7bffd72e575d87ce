package profile

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

type modes map[record.Mode]float64

func (m modes) bandwidth(writes *Writes) float64 {
	return BandwidthFrom(func(name record.Name) float64 { return m[name.Mode] }, roofline.L2, writes)
}

func TestBandwidthFollowsTheMix(t *testing.T) {
	// In bytes a cycle. The L1 has two load ports and a store port, and the L2 fetches the lines that are written.
	l1 := modes{record.Read: 64, record.Write: 32, record.Copy: 64, record.RMW: 64}
	l2 := modes{record.Read: 32, record.Write: 32, record.Copy: 32, record.RMW: 64}
	for name, c := range map[string]struct {
		modes  modes
		writes *Writes
		want   float64
	}{
		"reads":                    {l1, &Writes{}, 64},
		"two loads and a store":    {l1, &Writes{Share: 1.0 / 3}, 96},
		"a load and a store":       {l1, &Writes{Share: 0.5}, 64},
		"writes":                   {l1, &Writes{Share: 1}, 32},
		"unknown":                  {l1, nil, 96},
		"in place":                 {l2, &Writes{Share: 0.5}, 64},
		"out of place":             {l2, &Writes{Share: 0.5, OutOfPlace: true}, 32},
		"a sum, out of place":      {l2, &Writes{Share: 1.0 / 3, OutOfPlace: true}, 32},
		"only reads were measured": {modes{record.Read: 10}, nil, 10},
		"no update was measured":   {modes{record.Read: 10, record.Write: 7}, &Writes{Share: 0.5}, 20},
		"nothing was measured":     {modes{record.Write: 7}, nil, 0},
	} {
		if got := c.modes.bandwidth(c.writes); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// A link is modelled by limits on sums of its reads and writes. Measuring three mixes must bound all the others.
func TestNoLinkBeatsItsEnvelope(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		cost := rapid.Float64Range(0.01, 1)
		limits := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) [2]float64 {
			return [2]float64{cost.Draw(t, "read"), cost.Draw(t, "write")}
		}), 1, 4).Draw(t, "limits")
		truth := func(written float64) float64 {
			rate := math.Inf(1)
			for _, limit := range limits {
				rate = min(rate, 1/((1-written)*limit[0]+written*limit[1]))
			}
			return rate
		}
		measured := modes{record.Read: truth(0), record.RMW: truth(0.5), record.Write: truth(1)}
		share := rapid.Float64Range(0, 1).Draw(t, "share")
		own, highest := measured.bandwidth(&Writes{Share: share}), measured.bandwidth(nil)
		if own < truth(share)*(1-1e-9) || own > highest*(1+1e-9) {
			t.Fatalf("the link does %v, its roof is %v, and the highest is %v", truth(share), own, highest)
		}
	})
}
