package corpus

import (
	"math"
	"slices"
	"testing"
)

//go:noinline
func above(to, values []uint8) []uint8 {
	for _, v := range values {
		if v >= 128 {
			to = append(to, v)
		}
	}
	return to
}

// inRuns sorts the values, which a counting sort does quickly even under valgrind.
func inRuns(values []uint8) (sorted []uint8) {
	var counts [256]int
	for _, v := range values {
		counts[v]++
	}
	for v, count := range counts {
		sorted = append(sorted, slices.Repeat([]uint8{uint8(v)}, count)...)
	}
	return sorted
}

func randomBytes(n int, sorted bool) []uint8 {
	values := randomOf[uint8](n, 256)
	if sorted {
		return inRuns(values)
	}
	return values
}

func filter(b *testing.B, removed bool) {
	values, to := randomBytes(unlearnable, removed), make([]uint8, 0, unlearnable)
	for b.Loop() {
		above(to, values)
	}
}

//go:noinline
func interpret(program []uint8, steps *[4]func(uint64) uint64) (x uint64) {
	for _, op := range program {
		x = steps[op/64](x)
	}
	return x
}

func dispatch(b *testing.B, removed bool) {
	program := randomBytes(unlearnable/2, removed)
	steps := [...]func(uint64) uint64{
		func(x uint64) uint64 { return x + 3 }, func(x uint64) uint64 { return x ^ 5 },
		func(x uint64) uint64 { return x << 1 }, func(x uint64) uint64 { return x - 7 },
	}
	for b.Loop() {
		interpret(program, &steps)
	}
}

//go:noinline
func sumInOne(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

//go:noinline
func sumInFour(values []float64) float64 {
	var a, b, c, d float64
	for i := 0; i < len(values)-3; i += 4 {
		a, b, c, d = a+values[i], b+values[i+1], c+values[i+2], d+values[i+3]
	}
	return a + b + c + d
}

func sum(b *testing.B, removed bool) {
	values, add := randomOf[float64](small, 100), choose(removed, sumInOne, sumInFour)
	for b.Loop() {
		add(values)
	}
}

const fnvPrime = 1099511628211

//go:noinline
func hashInOne(data []uint8) (h uint64) {
	for _, v := range data {
		h = (h ^ uint64(v)) * fnvPrime
	}
	return h
}

//go:noinline
func hashInFour(data []uint8) uint64 {
	var a, b, c, d uint64
	for i := 0; i < len(data)-3; i += 4 {
		a, b = (a^uint64(data[i]))*fnvPrime, (b^uint64(data[i+1]))*fnvPrime
		c, d = (c^uint64(data[i+2]))*fnvPrime, (d^uint64(data[i+3]))*fnvPrime
	}
	return a ^ b ^ c ^ d
}

func hashing(b *testing.B, removed bool) {
	data, digest := randomOf[uint8](8*small, 256), choose(removed, hashInOne, hashInFour)
	for b.Loop() {
		digest(data)
	}
}

//go:noinline
func bucketsOfAny(values []uint64, n uint64) (total uint64) {
	for _, v := range values {
		total += v % n
	}
	return total
}

//go:noinline
func bucketsOfConstant(values []uint64, _ uint64) (total uint64) {
	for _, v := range values {
		total += v % 1009
	}
	return total
}

func modulo(b *testing.B, removed bool) {
	values, buckets := randomOf[uint64](small, math.MaxInt), choose(removed, bucketsOfAny, bucketsOfConstant)
	for b.Loop() {
		buckets(values, 1009)
	}
}

//go:noinline
func divideAll(to, values []float64, by float64) {
	for i, v := range values[:len(to)] {
		to[i] = v / by
	}
}

//go:noinline
func multiplyAll(to, values []float64, by float64) {
	reciprocal := 1 / by
	for i, v := range values[:len(to)] {
		to[i] = v * reciprocal
	}
}

func divide(b *testing.B, removed bool) {
	values, to, scale := randomOf[float64](small/2, 1e6), make([]float64, small/2), choose(removed, divideAll, multiplyAll)
	for b.Loop() {
		scale(to, values, 3.7)
	}
}

//go:noinline
func nearByRoots(x, y []float64, radius float64) (n int) {
	for i, v := range x[:len(y)] {
		if math.Sqrt(v*v+y[i]*y[i]) < radius {
			n++
		}
	}
	return n
}

//go:noinline
func nearBySquares(x, y []float64, radius float64) (n int) {
	for i, v := range x[:len(y)] {
		if v*v+y[i]*y[i] < radius*radius {
			n++
		}
	}
	return n
}

func root(b *testing.B, removed bool) {
	values, near := randomOf[float64](small, 1e6), choose(removed, nearByRoots, nearBySquares)
	for b.Loop() {
		near(values[:small/2], values[small/2:], 10)
	}
}

//go:noinline
func mixApart(v uint32) uint32 { return v ^ v>>7 }

//go:noinline
func mixByCalls(to, values []uint32) {
	for i, v := range values[:len(to)] {
		to[i] = mixApart(v)
	}
}

//go:noinline
func mixInPlace(to, values []uint32) {
	for i, v := range values[:len(to)] {
		to[i] = v ^ v>>7
	}
}

func call(b *testing.B, removed bool) {
	values, to, mix := randomOf[uint32](small, 1e6), make([]uint32, small), choose(removed, mixByCalls, mixInPlace)
	for b.Loop() {
		mix(to, values)
	}
}

//go:noinline
func translateBySlice(to, data []uint8, table *[256]uint8, length int) {
	lookup := table[:length]
	for i := range data {
		to[i] = lookup[data[i]] ^ lookup[data[i]>>1] ^ lookup[data[i]>>2]
	}
}

//go:noinline
func translateByArray(to, data []uint8, table *[256]uint8, _ int) {
	to, _ = to[:len(data)], table[0]
	for i := range data {
		to[i] = table[data[i]] ^ table[data[i]>>1] ^ table[data[i]>>2]
	}
}

func bounds(b *testing.B, removed bool) {
	data, to, table := randomOf[uint8](small, 256), make([]uint8, small), new([256]uint8)
	translate := choose(removed, translateBySlice, translateByArray)
	for b.Loop() {
		translate(to, data, table, len(table))
	}
}

//go:noinline
func residues(to []uint64, values []uint8, n uint64) []uint64 {
	for i, v := range values {
		if v >= 128 {
			to = append(to[:0], uint64(i)<<40%n+uint64(v)<<50%n+uint64(i)<<30%n)
		}
	}
	return to
}

func sieve(b *testing.B, removed bool) {
	values, to := randomBytes(unlearnable/2, removed), make([]uint64, 1)
	for b.Loop() {
		residues(to, values, 1009)
	}
}
