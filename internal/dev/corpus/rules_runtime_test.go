package corpus

import (
	"bytes"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

type gauge struct {
	lock   sync.Mutex
	value  int
	atomic atomic.Int64
}

//go:noinline
func (g *gauge) readLocked() int {
	g.lock.Lock()
	defer g.lock.Unlock()
	return g.value
}

//go:noinline
func (g *gauge) read() int { return int(g.atomic.Load()) }

// faults gives its memory back to the system with the timer stopped, as the runtime does in time.
func faults(b *testing.B, followed bool) {
	const size, page = 64 << 20, 4 << 10
	buffer := make([]byte, size)
	for b.Loop() {
		if !followed {
			b.StopTimer()
			buffer = nil //nolint:ineffassign,wastedassign // so that it can be freed
			debug.FreeOSMemory()
			buffer = make([]byte, size)
			b.StartTimer()
		}
		for i := 0; i < size; i += page {
			buffer[i] = 1
		}
	}
}

func waitingPairs() []rulePair {
	var g gauge
	values := randomOf[uint64](few, 100)
	results := make([]uint64, few)
	return []rulePair{
		{rule: "page-faults", benchmark: faults},
		twinsOver("free-lock", values, func(uint64) int { return g.readLocked() }, func(uint64) int { return g.read() }),
		twins("goroutine", func() uint64 {
			var group sync.WaitGroup
			for i, v := range values {
				group.Go(func() { results[i] = v * v })
			}
			group.Wait()
			return results[1]
		}, func() uint64 {
			for i, v := range values {
				results[i] = v * v
			}
			return results[1]
		}),
	}
}

func mapPairs() []rulePair {
	items, keys := words(4*few), randomOf[uint8](few, 20)
	type entry struct{ key, value int }
	weights, entries := map[int]int{1: 5, 2: 7, 3: 9}, []entry{{1, 5}, {2, 7}, {3, 9}}
	byKey, table, lengths := map[uint8]int{}, [256]int{}, map[string]int{}
	for _, key := range keys {
		byKey[key], table[key] = int(key), int(key)
	}
	index := func(size int) int {
		places := make(map[string]int, size)
		for i, word := range items {
			places[word] = i
		}
		return len(places)
	}
	for _, word := range items {
		lengths[word] = len(word)
	}
	return []rulePair{
		twinsOver("map-as-list", keys, func(scale uint8) (sum int) {
			for key, value := range weights {
				sum += key * value * int(scale)
			}
			return sum
		}, func(scale uint8) (sum int) {
			for _, e := range entries {
				sum += e.key * e.value * int(scale)
			}
			return sum
		}),
		twins("map-growth", func() int { return index(0) }, func() int { return index(len(items)) }),
		twins("map-twice", func() (sum int) {
			for word := range lengths {
				sum += lengths[word]
			}
			return sum
		}, func() (sum int) {
			for _, length := range lengths {
				sum += length
			}
			return sum
		}),
		twinsOver("map-as-table", keys, func(key uint8) int {
			return byKey[key]
		}, func(key uint8) int { return table[key] }),
	}
}

func allocationPairs() []rulePair {
	values, line := randomOf[uint64](few, 100), []byte(strings.Join(words(4), " "))
	kept, slots := make([]uint64, 0, 2*few), make([]*link, 8)
	return []rulePair{
		twinsOver("splice", values, func(v uint64) int {
			kept = append(kept[:0], values...)
			kept = append(kept[:4], append([]uint64{v}, kept[4:]...)...)
			return int(kept[4] + kept[few])
		}, func(v uint64) int {
			kept = append(kept[:0], values...)
			kept = slices.Insert(kept, 4, v)
			return int(kept[4] + kept[few])
		}),
		twinsOver("early", values, func(v uint64) int {
			made := &link{value: v}
			if slots[v%8] == nil {
				slots[v%8] = made
			}
			return int(v)
		}, func(v uint64) int {
			if slots[v%8] == nil {
				slots[v%8] = &link{value: v}
			}
			return int(v)
		}),
		twinsOver("conversion", values, func(v uint64) int {
			return strings.IndexByte(string(line), byte(v))
		}, func(v uint64) int { return bytes.IndexByte(line, byte(v)) }),
	}
}
