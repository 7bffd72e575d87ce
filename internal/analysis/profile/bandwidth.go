package profile

import (
	"cmp"
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Writes is what is known of the mix of some traffic.
type Writes struct {
	Share float64 // of its bytes, from 0 to 1
	// OutOfPlace says that the lines written were not read. A cache fetches them all the same, so that is slower.
	OutOfPlace bool
}

// Bandwidth names that of the mix, which is nil if unknown.
func (writes *Writes) Bandwidth() string {
	const none = 0.005
	switch {
	case writes == nil:
		return "bandwidth at its best mix"
	case writes.Share < none:
		return "read bandwidth"
	case writes.OutOfPlace:
		return fmt.Sprintf("bandwidth with %s writes, out of place,", phrase.WholePercent(writes.Share))
	}
	return fmt.Sprintf("bandwidth with %s writes", phrase.WholePercent(writes.Share))
}

// Bandwidth returns the most that a level can give to traffic with those writes, and for nil to any traffic.
// It is 0 if the level's reads were not measured, and that of reads if no mode that writes was.
func (p *Profile) Bandwidth(level roofline.Level, writes *Writes, threads int) float64 {
	return BandwidthFrom(func(name record.Name) float64 { return p.Rate(name, threads) }, level, writes)
}

// BandwidthFrom is like [Profile.Bandwidth], with the cases' rates from a function that chooses their policy.
func BandwidthFrom(rateOf func(record.Name) float64, level roofline.Level, writes *Writes) float64 {
	best := func(modes ...record.Mode) (rate float64) {
		for _, mode := range modes {
			rate = max(rate, rateOf(record.Name{Family: record.Memory, Level: level, Mode: mode}))
		}
		return rate
	}
	read, write := best(record.Read), best(record.Write, record.WriteNT)
	copied, updated := best(record.Copy, record.CopyNT), best(record.RMW)
	if read == 0 || write+copied+updated == 0 {
		return read
	}
	// A mode that is missing is taken to cost no more than its reads.
	both := max(copied, cmp.Or(updated, 2*read)) / 2
	read = max(read, both)
	if writes != nil && writes.OutOfPlace && copied > 0 {
		both = copied / 2
	}
	link := newEnvelope(read, both, write)
	if writes == nil {
		return max(link.highest(), highestMix(rateOf, level))
	}
	if writes.OutOfPlace {
		return link.at(writes.Share)
	}
	return max(link.at(writes.Share), mixAt(rateOf, level, 100*writes.Share))
}

// mixAt interpolates the Mix family of a deep run, which works in place. It is 0 without that.
func mixAt(rateOf func(record.Name) float64, level roofline.Level, writePercent float64) float64 {
	var below, lowRate float64
	for _, percent := range record.WritePercents() {
		rate, at := rateOf(record.Name{Family: record.Mix, Level: level, WritePercent: percent}), float64(percent)
		if percent > 0 && writePercent <= at {
			return lowRate + (rate-lowRate)*(writePercent-below)/(at-below)
		}
		below, lowRate = at, rate
	}
	return 0
}

func highestMix(rateOf func(record.Name) float64, level roofline.Level) (rate float64) {
	for _, percent := range record.WritePercents() {
		rate = max(rate, mixAt(rateOf, level, float64(percent)))
	}
	return rate
}

// envelope bounds what a link can read and write at once, from three rates that were measured: reading alone,
// writing alone, and the same amount of each.
//
// Code can take turns between any two mixes, so the pairs of rates that can be had form a convex region. Such a
// region lies under the line through two points of its edge, outside of the part between them. That makes the
// envelope a bound where a straight line between the modes would not be: an L1 that serves two loads and a store
// in each cycle gives half as much again to that mix as to reads, or to a copy.
type envelope struct{ read, both, write float64 }

func newEnvelope(read, both, write float64) envelope {
	write = max(write, both)
	return envelope{read, max(both, read*write/(read+write)), write}
}

// at returns the sum of both directions, with that share of it written.
func (e envelope) at(written float64) float64 {
	if written > 0.5 {
		return e.mirrored().at(1 - written)
	}
	return min(e.read/(1-written), e.write/(written+(1-written)*e.costOfReading()))
}

// costOfReading is the bytes of writing that each byte read displaces, on the way from writing alone to both.
func (e envelope) costOfReading() float64 { return (e.write - e.both) / e.both }

func (e envelope) mirrored() envelope { return envelope{e.write, e.both, e.read} }

func (e envelope) highest() float64 {
	corner := func(e envelope) float64 { return e.read + e.write - e.read*e.costOfReading() }
	return max(2*e.both, corner(e), corner(e.mirrored()))
}
