package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/stat/combin"
)

// UTest returns the two-sided p-value for two sets of samples having one distribution. It is benchstat's, except
// for few samples with ties: there benchstat takes the distribution for symmetric, and can give 0 for 0.4.
func UTest(a, b []float64) float64 {
	const mostExact = 25 // above it, benchstat uses the normal approximation, which is right with ties
	all := slices.Sorted(slices.Values(slices.Concat(a, b)))
	if len(a) > mostExact || len(b) > mostExact || len(slices.Compact(slices.Clone(all))) == len(all) {
		return benchmath.AssumeNothing.Compare(newSample(a), newSample(b)).P
	}
	if all[0] == all[len(all)-1] {
		return 1
	}
	// Tied values share the mean of their ranks. Twice that is a whole number.
	doubleRank := func(v float64) int {
		first, _ := slices.BinarySearch(all, v)
		end, _ := slices.BinarySearch(all, math.Nextafter(v, math.Inf(1)))
		return first + end - 1
	}
	if len(b) < len(a) {
		a = b
	}
	observed, ranks := 0, make([]int, len(all))
	for _, v := range a {
		observed += doubleRank(v)
	}
	for i, v := range all {
		ranks[i] = doubleRank(v)
	}
	var below, above, total float64
	for sum, ways := range subsetSums(ranks, len(a)) {
		if total += ways; sum <= observed {
			below += ways
		}
		if sum >= observed {
			above += ways
		}
	}
	return min(1, 2*min(below, above)/total)
}

// subsetSums returns, for each sum, the number of ways to choose that many of the values with it.
func subsetSums(values []int, size int) []float64 {
	ways := make([][]float64, size+1) // by the number chosen
	for chosen := range ways {
		ways[chosen] = make([]float64, chosen*slices.Max(values)+1)
	}
	ways[0][0] = 1
	for _, v := range values {
		for chosen := size; chosen > 0; chosen-- {
			for sum, count := range ways[chosen-1] {
				ways[chosen][sum+v] += count
			}
		}
	}
	return ways[size]
}

// Shift is how far one quantity lies above another.
type Shift struct {
	// Low and High bound the Estimate. They are infinite for too few samples.
	Estimate, Low, High float64
	// P is the two-sided p-value of there being no shift, and LeastP the lowest that so many samples could give.
	P, LeastP float64
}

// Apart is for two sets of samples that were taken separately. The shift is the median difference between
// one of each, and its 95% interval holds the shifts that the U-test would not reject.
func Apart(from, to []float64) Shift {
	const sigmas = 1.96
	s := Shift{Low: math.Inf(-1), High: math.Inf(1), P: UTest(from, to), LeastP: LeastUTest(len(from), len(to))}
	n, m := float64(len(from)), float64(len(to))
	var differences []float64
	for _, before := range thinned(from) {
		for _, after := range thinned(to) {
			differences = append(differences, after-before)
		}
	}
	slices.Sort(differences)
	last := len(differences) - 1
	s.Estimate = (differences[last/2] + differences[(last+1)/2]) / 2
	// This is the share of the differences that lies beyond each end.
	beyond := 0.5 - sigmas*math.Sqrt((n+m+1)/(12*n*m))
	if rank := int(beyond*float64(len(differences)) + 0.5); rank >= 1 {
		s.Low, s.High = differences[rank-1], differences[last+1-rank]
	}
	return s
}

// thinned lets evenly spaced quantiles stand for very many samples.
func thinned(samples []float64) []float64 {
	const most = 100
	if len(samples) <= most {
		return samples
	}
	sorted, quantiles := slices.Sorted(slices.Values(samples)), make([]float64, most)
	for i := range quantiles {
		quantiles[i] = sorted[(2*i+1)*len(sorted)/(2*most)]
	}
	return quantiles
}

// LeastUTest is the U-test's p-value for two sets of samples that do not overlap.
func LeastUTest(n, m int) float64 {
	return 2 * math.Exp(-combin.LogGeneralizedBinomial(float64(n+m), float64(n)))
}
