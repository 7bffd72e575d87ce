package corpus

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"
)

type wide [6]uint64

//go:noinline
func (z *wide) scaleByCopy(x *wide, by uint64) {
	var scaled wide
	scaled[0], scaled[1], scaled[2], scaled[3], scaled[4], scaled[5] = x[5]*by, x[0], x[1], x[2], x[3], x[4]+1
	z.set(&scaled)
}

func (z *wide) set(x *wide) { *z = *x }

//go:noinline
func (z *wide) scaleInPlace(x *wide, by uint64) {
	z[0], z[1], z[2], z[3], z[4], z[5] = x[5]*by, x[0], x[1], x[2], x[3], x[4]+1
}

//go:noinline
func (m *moments) smoothInLocal(values []float64) {
	mean := m.mean
	for _, v := range values {
		mean = 0.5*mean + v
	}
	m.mean = mean
}

type account struct {
	balance uint64
	history [31]uint64
}

//go:noinline
func balanceOfCopy(a account) uint64 { return a.balance + a.history[0] }

//go:noinline
func balanceOf(a *account) uint64 { return a.balance + a.history[0] }

//go:noinline
func sumOfEnds(b []byte) int {
	low := b[0] + b[1] + b[2] + b[3] + b[4] + b[5] + b[6] + b[7] + b[8] + b[9] + b[10] + b[11] + b[12] + b[13] + b[14] + b[15]
	return int(low + b[48] + b[49] + b[50] + b[51] + b[52] + b[53] + b[54] + b[55] + b[56] + b[57] + b[58] + b[59] + b[60] + b[61] + b[62] + b[63])
}

//go:noinline
func sumOfEndsChecked(b []byte) int {
	_ = b[63]
	low := b[0] + b[1] + b[2] + b[3] + b[4] + b[5] + b[6] + b[7] + b[8] + b[9] + b[10] + b[11] + b[12] + b[13] + b[14] + b[15]
	return int(low + b[48] + b[49] + b[50] + b[51] + b[52] + b[53] + b[54] + b[55] + b[56] + b[57] + b[58] + b[59] + b[60] + b[61] + b[62] + b[63])
}

func instructionPairs() []rulePair {
	values, accounts, floats := randomOf[uint64](few, 1<<30), make([]account, few), randomOf[float64](small, 100)
	var scaled, original wide
	var total atomic.Uint64
	var m moments
	block, sparse := randomOf[uint8](few, 256), append(make([]uint64, few), 8)
	return append(loopPairs(values), rowsPair(floats),
		twins("signed-division", func() (mean int) {
			for _, v := range values {
				mean = (mean + int(v)) / 2
			}
			return mean
		}, func() (mean int) {
			for _, v := range values {
				mean = (mean + int(v)) >> 1
			}
			return mean
		}),
		twins("through-memory", func() int {
			m.smoothInPlace(floats)
			return int(m.mean)
		}, func() int {
			m.smoothInLocal(floats)
			return int(m.mean)
		}),
		twinsOver("bounds", values, func(uint64) int { return sumOfEnds(block) }, func(uint64) int { return sumOfEndsChecked(block) }),
		twins("bit-scan", func() int {
			words := sparse
			for i := range uint(64 * len(words)) {
				if words[i>>6]&(1<<(i&63)) != 0 {
					return int(i)
				}
			}
			return -1
		}, func() int {
			for i, word := range sparse {
				if word != 0 {
					return 64*i + bits.TrailingZeros64(word)
				}
			}
			return -1
		}),
		twins("atomic", func() uint64 {
			total.Store(0)
			for _, v := range values {
				total.Add(v)
			}
			return total.Load()
		}, func() uint64 {
			var local uint64
			for _, v := range values {
				local += v
			}
			total.Store(local)
			return total.Load()
		}),
		twins("straddle", func() wide {
			for range few {
				scaled.scaleByCopy(&original, 3)
			}
			return scaled
		}, func() wide {
			for range few {
				scaled.scaleInPlace(&original, 3)
			}
			return scaled
		}),
		twins("large-copy", func() (sum uint64) {
			for _, a := range accounts {
				sum += balanceOfCopy(a)
			}
			return sum
		}, func() (sum uint64) {
			for i := range accounts {
				sum += balanceOf(&accounts[i])
			}
			return sum
		}),
	)
}

// rowsPair multiplies a vector by a matrix of whole numbers, so that the order of the sums does not show.
func rowsPair(matrix []float64) rulePair {
	result, weights := make([]float64, few), matrix[:len(matrix)/few]
	return twins("several-rows", func() float64 {
		sums := result
		clear(sums)
		for i, weight := range weights {
			row := matrix[i*few:][:len(sums)]
			for j := range sums {
				sums[j] += weight * row[j]
			}
		}
		return sums[1]
	}, func() float64 {
		sums := result
		clear(sums)
		for i := 0; i < len(weights); i += 4 {
			n, rows := len(sums), matrix[i*few:]
			a, b, c, d := rows[:n], rows[few:][:n], rows[2*few:][:n], rows[3*few:][:n]
			wa, wb, wc, wd := weights[i], weights[i+1], weights[i+2], weights[i+3]
			for j := range sums {
				sums[j] += wa*a[j] + wb*b[j] + wc*c[j] + wd*d[j]
			}
		}
		return sums[1]
	})
}

func loopPairs(values []uint64) []rulePair {
	from, to, places := randomOf[uint8](small, 256), make([]byte, small), map[uint64]int{}
	for i, v := range values {
		places[v] = i
	}
	return []rulePair{
		twins("copy-loop", func() byte {
			to = to[:len(from)]
			for i := range from { //nolint:staticcheck // it is what the rule is for
				to[i] = from[i]
			}
			return to[few]
		}, func() byte {
			copy(to, from)
			return to[few]
		}),
		twinsOver("linear-search", values, func(wanted uint64) int {
			among := values
			for i, v := range among {
				if v == wanted {
					return i
				}
			}
			return -1
		}, func(wanted uint64) int { return places[wanted] }),
		twinsOver("bit-loop", values, func(v uint64) (ones int) {
			for ; v != 0; v >>= 1 {
				ones += int(v & 1)
			}
			return ones
		}, bits.OnesCount64),
		twinsOver("byte-loop", values, func(v uint64) int {
			for i := range 8 {
				to[i] = byte(v >> (8 * i))
			}
			return int(to[1])
		}, func(v uint64) int {
			binary.LittleEndian.PutUint64(to, v)
			return int(to[1])
		}),
	}
}
