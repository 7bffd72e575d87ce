package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/curve"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// MeasuredLevel is a plateau of the latency sweep, beside the cache that the host declares.
type MeasuredLevel struct {
	Level    roofline.Level `json:"level"`
	Declared *int64         `json:"declared_bytes"` // nil if the host declares none
	Measured *int64         `json:"measured_bytes"` // nil at RAM, and if the sweep shows no such level
	Nanos    *float64       `json:"ns_per_load"`
	// Verdict is "agrees" (within a factor of 1.5), "smaller", "larger", "not declared" or "not seen"; "" at RAM.
	Verdict string `json:"verdict"`
}

const (
	agreement = 1.5
	// A sweep must cover this much, without gaps, before the absence of a level means anything.
	sweepFrom, sweepTo, mostSweepSizes = 8 * bytesize.KiB, 32 * bytesize.MiB, 100
)

func (p *Profile) fitLevels() {
	points := slices.DeleteFunc(slices.Clone(p.Sweep), func(m *Measurement) bool { return m.name().Kind != record.OfLatency })
	slices.SortFunc(points, func(a, b *Measurement) int { return cmp.Compare(a.name().Amount, b.name().Amount) })
	var bytes, nanos []float64
	for i, m := range points {
		if bytes, nanos = append(bytes, float64(m.name().Amount)), append(nanos, m.Median); i > 0 && bytes[i] > 2*bytes[i-1] {
			return
		}
	}
	if len(bytes) == 0 || len(bytes) > mostSweepSizes || bytes[0] > sweepFrom || bytes[len(bytes)-1] < sweepTo {
		return
	}
	fitted := curve.Fit(bytes, nanos)
	for i, level := range record.Levels()[:3] {
		m := MeasuredLevel{Level: level, Declared: p.declaredSize(level), Verdict: "not seen"}
		if i < len(fitted)-1 {
			m.Measured, m.Nanos, m.Verdict = new(int64(fitted[i].Bytes)), &fitted[i].Nanos, "not declared"
		}
		switch {
		case m.Measured == nil && (m.Declared == nil || float64(*m.Declared)*agreement > bytes[len(bytes)-1]):
			continue // there is none, or the sweep stopped short of its end
		case m.Measured == nil || m.Declared == nil:
		case float64(*m.Measured)*agreement < float64(*m.Declared):
			m.Verdict = "smaller"
		case float64(*m.Measured) > agreement*float64(*m.Declared):
			m.Verdict = "larger"
		default:
			m.Verdict = "agrees"
		}
		p.Levels = append(p.Levels, m)
	}
	// The sweep's largest sizes are still partly cached, so RAM's latency is its own case's.
	if ram := p.Memory[roofline.RAM][roofline.Single]; ram != nil && ram.Latency != nil {
		p.Levels = append(p.Levels, MeasuredLevel{Level: roofline.RAM, Nanos: &ram.Latency.Median})
	}
}

// declaredSize returns that of the single policy's core, where cores differ.
func (p *Profile) declaredSize(level roofline.Level) (size *int64) {
	if p.Topology == nil {
		return nil
	}
	var own int64
	if read := p.find(record.Name{Family: record.Memory, Level: level, Policy: roofline.Single, Mode: record.Read}); read != nil && read.Setup != nil {
		own = read.Setup.CacheShare
	}
	for _, c := range p.Topology.Caches {
		if c.Level == record.CacheNumber(level) && c.Kind != "instruction" && c.Confidence == "detected" && (size == nil || *size != own) {
			size = &c.Size
		}
	}
	return size
}

func (p *Profile) warnOfLevels() {
	for _, m := range p.Levels {
		switch {
		case m.Verdict == "" || m.Verdict == "agrees" || p.Topology == nil:
		case m.Measured == nil:
			p.warnf("The host declares an %s of %s, but the sweep shows no such level, so the figures for it may be another level's.", m.Level, bytesize.Format(*m.Declared))
		default:
			declared := "no " + string(m.Level)
			if m.Declared != nil {
				declared = fmt.Sprintf("an %s of %s", m.Level, bytesize.Format(*m.Declared))
			}
			p.warnf("The host declares %s, and one core can use about %s. To size the working sets by that, use --cache %s=%s.",
				declared, bytesize.Format(*m.Measured), m.Level, bytesize.Flag(*m.Measured))
		}
	}
	if len(p.Siblings) > 0 {
		p.warnf("CPUs %d and %d compute no more together than one does alone, so they behave like SMT siblings; %d sampled pairs do in all.",
			p.Siblings[0][0], p.Siblings[0][1], len(p.Siblings))
	}
}

// findSiblings measures against the slowest kind of core, so that two slow cores are not taken for one fast one.
func (p *Profile) findSiblings() {
	const sharing = 1.3
	slowest := 0.0
	for policy, m := range p.Compute[roofline.Float32] {
		if policy != roofline.Physical && policy != roofline.Logical {
			slowest = min(cmp.Or(slowest, m.Median), m.Median)
		}
	}
	for _, m := range p.Deep {
		if n := m.name(); n.Family == record.Pair && m.Median < sharing*slowest {
			p.Siblings = append(p.Siblings, [2]int{n.From, n.To})
		}
	}
}

// mixedRate interpolates RAM's bandwidth for a share of writes, or returns 0 if the Mix family does not span it.
func (p *Profile) mixedRate(writePercent float64, threads int) float64 {
	var below, lowRate float64
	for _, percent := range record.WritePercents() {
		rate := p.rate(record.Name{Family: record.Mix, Level: roofline.RAM, Amount: percent}, threads)
		switch at := float64(percent); {
		case rate == 0:
			return 0
		case writePercent <= at && percent > 0:
			return lowRate + (rate-lowRate)*(writePercent-below)/(at-below)
		default:
			below, lowRate = at, rate
		}
	}
	return 0
}
