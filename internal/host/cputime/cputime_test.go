package cputime

import (
	"testing"
	"testing/fstest"
)

func TestOnlyTheGivenCPUsCount(t *testing.T) {
	read := func(text string, cpus []int) Ticks {
		return Read(fstest.MapFS{"proc/stat": {Data: []byte(text)}}, cpus)
	}
	const before = "cpu 9 9 9 9 9 9 9 9\ncpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0\nintr 1 2 3 4 5 6 7 8 9\n"
	const after = "cpu 9 9 9 9 9 9 9 9\ncpu0 50 0 25 0 0 0 0 25\ncpu1 25 0 0 70 5 0 0 0\n"
	for _, c := range []struct {
		cpus []int
		want float64
	}{{nil, 1.25}, {[]int{0}, 1}, {[]int{1}, 0.25}, {[]int{7}, 0}} {
		if got := read(after, c.cpus).InUseSince(read(before, c.cpus)); got != c.want {
			t.Errorf("%v: got %v, want %v", c.cpus, got, c.want)
		}
	}
}
