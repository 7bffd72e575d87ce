package profile

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Quietly returns a profile of the quiet figures alone.
func (p *Profile) Quietly() *Profile { return p.with(func(c *Case) *Case { return c.Quiet }) }

// AtBest returns a profile of the quiet figures, with the delivered ones where there are none.
func (p *Profile) AtBest() *Profile { return p.with((*Case).AtBest) }

func (p *Profile) with(figureOf func(*Case) *Case) *Profile {
	other := &Profile{Host: p.Host, Levels: p.Levels, byName: map[record.Name]*Case{}}
	for _, c := range p.Cases {
		if figure := figureOf(c); figure != nil {
			other.Cases, other.byName[c.Name] = append(other.Cases, figure), figure
		}
	}
	return other
}

// WasProbed reports whether any case looked for quiet chunks.
func (p *Profile) WasProbed() bool { return slices.ContainsFunc(p.Cases, (*Case).WasProbed) }

// WasProbed is false where quiet figures do not apply, and in a run without the probe.
func (c *Case) WasProbed() bool { return len(c.QuietShares) > 0 }

func (c *Case) lacksQuietChunks() bool {
	return c.WasProbed() && c.Quiet == nil && c.Name.Family.Row().Tier == record.Main
}

// Sharing is how much the cores were shared with other threads, and what that cost.
type Sharing struct {
	Share float64 // of the time
	// Worst is the case of one core whose quiet rate is most surely above its delivered one, by Gain. It is nil if none has a quiet figure.
	Worst *Case
	Gain  stats.Figure
}

// Sharing goes by the rates that make the roof. It is meaningless unless the profile was probed.
func (p *Profile) Sharing() (s Sharing) {
	var quietShares []float64
	for _, c := range p.Cases {
		quietShares = append(quietShares, c.QuietShares...)
	}
	s.Share = 1 - stat.Mean(quietShares, nil)
	rates := filter(p.Cases, func(c *Case) bool {
		control := c.Name.Family.Row().Control
		return c.Quiet != nil && c.Name.Policy == roofline.Single && (control == record.ComputeControl || control == record.BandwidthControl)
	})
	for _, c := range rates {
		if gain := c.Quiet.PickedFrom(len(rates)).Over(c.PickedFrom(len(rates))); s.Worst == nil || gain.Low > s.Gain.Low {
			s.Worst, s.Gain = c, gain
		}
	}
	return s
}

// LatencyAt returns the one latency that stands for a level, or nil: one core's, and quiet if it can be.
func (p *Profile) LatencyAt(level roofline.Level) *Case {
	return p.Find(record.Name{Family: record.Latency, Level: level, Policy: roofline.Single}).AtBest()
}

// PageWalks returns how many times as long a load from RAM takes as one within the TLB's reach, by quiet figures if it can.
func (p *Profile) PageWalks() (ratio stats.Figure, isQuiet, known bool) {
	name := record.Name{Family: record.Latency, Level: roofline.RAM, Policy: roofline.Single}
	whole := p.Find(name)
	name.Family = record.Windowed
	windowed := p.Find(name)
	if whole == nil || windowed == nil {
		return ratio, false, false
	}
	if whole.Quiet != nil && windowed.Quiet != nil {
		whole, windowed = whole.Quiet, windowed.Quiet
	}
	return whole.Over(windowed), whole.IsQuiet, true
}
