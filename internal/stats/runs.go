package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// BetweenRuns estimates the shift of a median where each side is one run, so that its samples share whatever was special about that.
// within is the standard deviation of a sample, and between that of the shift between two runs of the same thing.
//
// Both are estimates from few values, and a host's states have heavy tails, so the test is Student's with few degrees of freedom.
func BetweenRuns(before, after []float64, within, between float64) Shift {
	const (
		medianOverMean = 1.25
		freedom        = 8
	)
	s := Shift{Estimate: Median(after) - Median(before)}
	sampling := medianOverMean * within * math.Sqrt(1/float64(len(before))+1/float64(len(after)))
	deviation := max(math.Hypot(sampling, between), 1e-9)
	student := distuv.StudentsT{Sigma: 1, Nu: freedom}
	margin := student.Quantile(0.975) * deviation
	s.Low, s.High = s.Estimate-margin, s.Estimate+margin
	s.P = 2 * student.Survival(math.Abs(s.Estimate)/deviation)
	return s
}

// PairwiseDeviation estimates a standard deviation from the first quartile of the distances between two values (Rousseeuw
// and Croux's Qn). A part of the values that has moved together, however large and however far, hardly changes it.
func PairwiseDeviation(values []float64) float64 {
	const ofANormal = 2.219
	var distances []float64
	for i, a := range values {
		for _, b := range values[:i] {
			distances = append(distances, math.Abs(a-b))
		}
	}
	return ofANormal * Quantile(distances, 0.25)
}
