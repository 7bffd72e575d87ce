package trend

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

const (
	// A level must hold for leastRuns, so that a bad hour of the host is no step. The newest needs only leastLastRuns.
	leastRuns, leastLastRuns = 3, 2
	// leastSloping keeps a step from passing for a short, steep drift.
	leastSloping = 8
	leastNoise   = 0.001
)

// segment is a stretch of runs along one line, which is flat unless a slope earns its place.
type segment struct {
	start, end  int
	mean, slope float64
	// variance is that of the line's height at either end.
	variance float64
}

func (s segment) at(i int) float64 { return s.mean + s.slope*(float64(i)-float64(s.start+s.end-1)/2) }

// isApartFrom tells a step from a bend, where one line only takes over from another.
func (s segment) isApartFrom(before segment) bool {
	const sigmas = 4
	return math.Abs(s.at(s.start)-before.at(s.start)) > sigmas*math.Sqrt(s.variance+before.variance)
}

// noiseOf goes by the differences of neighbours, of which a step spoils only one.
// A short history says little, so it is at least what the runs' own samples show.
func noiseOf(y []float64, withinRuns float64) float64 {
	const medianDifference, largeDifference = 0.954, 1.812 // of two normal values, in standard deviations
	var differences []float64
	for i := 1; i < len(y); i++ {
		differences = append(differences, math.Abs(y[i]-y[i-1]))
	}
	// The estimate itself is uncertain by about this much.
	doubt := 1 + 1.5/math.Sqrt(float64(len(y)))
	noise := stats.Median(differences) / medianDifference
	// Runs that fall into two groups have many small differences.
	// In a long history, steps are too few to be the large ones.
	const long = 30
	if len(y) >= long {
		noise = max(noise, stats.Quantile(differences, 0.8)/largeDifference)
	}
	return max(leastNoise, withinRuns, doubt*noise)
}

// withoutSpikes pulls a run that is far from the median of its five neighbours back to it. A step stays as it is.
func withoutSpikes(y []float64, noise float64) []float64 {
	const far = 3
	calm := slices.Clone(y)
	for i := range y {
		reach := min(2, len(y)-1-i)
		around := y[max(0, i-reach):min(len(y), max(i+reach+1, 5))]
		if reach == 0 {
			around = y[max(0, i-2):]
		}
		if median := stats.Median(around); math.Abs(y[i]-median) > far*noise {
			calm[i] = median
		}
	}
	return calm
}

// sums holds running totals, from which any stretch's line follows at once.
type sums struct{ y, xy, yy []float64 }

func sumsOf(y []float64) sums {
	s := sums{make([]float64, len(y)+1), make([]float64, len(y)+1), make([]float64, len(y)+1)}
	for i, v := range y {
		s.y[i+1], s.xy[i+1], s.yy[i+1] = s.y[i]+v, s.xy[i]+float64(i)*v, s.yy[i]+v*v
	}
	return s
}

// line returns the better of a flat and a sloping line through a stretch, and its squared
// error with the price of any slope. Its variance is in units of one run's.
func (s sums) line(start, end int, slopePrice float64) (line segment, cost float64) {
	n, total := float64(end-start), s.y[end]-s.y[start]
	line = segment{start: start, end: end, mean: total / n, variance: 1 / n}
	cost = s.flatCost(start, end)
	if end-start < leastSloping {
		return line, cost
	}
	together, spread := s.xy[end]-s.xy[start]-total*float64(start+end-1)/2, n*(n*n-1)/12
	if gain := together * together / spread; gain > slopePrice {
		line.slope, line.variance = together/spread, 4/n
		return line, cost - gain + slopePrice
	}
	return line, cost
}

// partition returns the segments that fit y best, when each has a price. That rises with the
// number of places in all the series where noise could imitate a step.
func partition(y []float64, withinRuns float64, series int) []segment {
	noise := noiseOf(y, withinRuns)
	y = withoutSpikes(y, noise)
	origin := y[0] // taking it off keeps the sums of squares exact
	for i := range y {
		y[i] -= origin
	}
	stepPrice := (10 + 2*math.Log(float64(len(y)*series))) * noise * noise
	slopePrice, totals := stepPrice*3/4, sumsOf(y)
	costs, last := make([]float64, len(y)+1), make([]segment, len(y)+1)
	breaks := totals.possibleBreaks(stepPrice)
	for i, end := range breaks[1:] {
		least := leastRuns
		if end == len(y) {
			least = leastLastRuns
		}
		last[end], costs[end] = totals.line(0, end, slopePrice)
		for _, start := range breaks[:i+1] {
			if start < leastRuns || start > end-least || costs[start]+stepPrice >= costs[end] {
				continue
			}
			if line, cost := totals.line(start, end, slopePrice); costs[start]+stepPrice+cost < costs[end] {
				last[end], costs[end] = line, costs[start]+stepPrice+cost
			}
		}
	}
	var segments []segment
	for end := len(y); end > 0; end = last[end].start {
		line := last[end]
		line.mean, line.variance = line.mean+origin, line.variance*noise*noise
		segments = append(segments, line)
	}
	slices.Reverse(segments)
	return segments
}
