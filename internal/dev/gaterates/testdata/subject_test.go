// Package subject is what the gate's error rates are measured on: ordinary Go of several kinds.
package subject

import (
	"crypto/sha256"
	"encoding/json"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// size is a benchmark's amount of work. The harness makes one of them larger.
func size(name string) int {
	if name == "SLOWED" {
		return 110
	}
	return 100
}

// unrelated is linked before the benchmarks and never timed. The harness makes it longer, which moves them.
//
//go:noinline
func unrelated(x int) int {
	// PADDING
	return x
}

var sink = unrelated(1)

func repeat(b *testing.B, work func(i int)) {
	n := size(strings.TrimPrefix(b.Name(), "Benchmark"))
	for b.Loop() {
		for i := range n {
			work(i)
		}
	}
}

func numbers(n int) []int {
	v := make([]int, n)
	for i := range v {
		v[i] = i * 2654435761 % 1009
	}
	return v
}

func BenchmarkSum(b *testing.B) {
	v := numbers(1000)
	repeat(b, func(int) {
		total := 0
		for _, x := range v {
			total += x
		}
		sink = total
	})
}

func BenchmarkCollatz(b *testing.B) {
	repeat(b, func(int) {
		for x := 27; x > 1; sink++ {
			if x%2 == 0 {
				x /= 2
			} else {
				x = 3*x + 1
			}
		}
	})
}

func BenchmarkSort(b *testing.B) {
	v, scratch := numbers(100), make([]int, 100)
	repeat(b, func(int) { copy(scratch, v); slices.Sort(scratch) })
}

func BenchmarkMap(b *testing.B) {
	m := map[int]int{}
	for _, x := range numbers(1000) {
		m[x] = x
	}
	repeat(b, func(i int) { sink += m[i] })
}

func BenchmarkSHA256(b *testing.B) {
	data := make([]byte, 1024)
	repeat(b, func(int) { sink += int(sha256.Sum256(data)[0]) })
}

func BenchmarkCRC32(b *testing.B) {
	data := make([]byte, 4096)
	repeat(b, func(int) { sink += int(crc32.ChecksumIEEE(data)) })
}

func BenchmarkCopy(b *testing.B) {
	from, to := make([]byte, 64<<10), make([]byte, 64<<10)
	repeat(b, func(int) { copy(to, from) })
}

func BenchmarkFormat(b *testing.B) {
	buffer := make([]byte, 0, 32)
	repeat(b, func(int) { sink += len(strconv.AppendFloat(buffer, 3.14159265e-7, 'g', -1, 64)) })
}

func BenchmarkRegexp(b *testing.B) {
	re := regexp.MustCompile(`[a-z]+@[a-z]+\.org`)
	repeat(b, func(int) { sink += len(re.FindString("write to someone@example.org today")) })
}

func BenchmarkJSON(b *testing.B) {
	value := struct {
		Name   string
		Values []int
	}{"name", numbers(20)}
	repeat(b, func(int) {
		data, _ := json.Marshal(&value)
		sink += len(data)
	})
}
