package corpus

import (
	"bufio"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

//go:noinline
func appendSquares(to []uint64, n int) []uint64 {
	for i := range uint64(n) {
		to = append(to, i*i)
	}
	return to
}

func grow(b *testing.B, removed bool) {
	buffer := choose(removed, nil, make([]uint64, 0, small))
	for b.Loop() {
		appendSquares(buffer, small)
	}
}

type link struct {
	next  *link
	value uint64
}

//go:noinline
func listOnHeap(values []uint64, _ []link) (head *link) {
	for _, v := range values {
		head = &link{head, v}
	}
	return head
}

//go:noinline
func listInSlab(values []uint64, slab []link) (head *link) {
	for i, v := range values {
		slab[i] = link{head, v}
		head = &slab[i]
	}
	return head
}

func nodes(b *testing.B, removed bool) {
	values, slab, list := randomOf[uint64](small, 100), make([]link, small), choose(removed, listOnHeap, listInSlab)
	for b.Loop() {
		list(values, slab)
	}
}

//go:noinline
func keysByConcat(names []string, _ []byte) (length int) {
	for _, name := range names {
		key := "ridgeline/corpus/some/long/prefix/" + name + "/value"
		length += int(key[len(key)/2])
	}
	return length
}

//go:noinline
func keysInBuffer(names []string, key []byte) (length int) {
	for _, name := range names {
		key = append(append(append(key[:0], "ridgeline/corpus/some/long/prefix/"...), name...), "/value"...)
		length += int(key[len(key)/2])
	}
	return length
}

func concat(b *testing.B, removed bool) {
	names, buffer, keys := make([]string, 500), make([]byte, 100), choose(removed, keysByConcat, keysInBuffer)
	for i := range names {
		names[i] = strconv.Itoa(1000 + i)
	}
	for b.Loop() {
		keys(names, buffer)
	}
}

//go:noinline
func store[T any](to []T, values []float64, convert func(float64) T) {
	for i, v := range values {
		to[i] = convert(v + 0.5)
	}
}

func box(b *testing.B, removed bool) {
	values, boxed, plain := randomOf[float64](small, 1000), make([]any, small), make([]float64, small)
	for b.Loop() {
		if removed {
			store(plain, values, func(v float64) float64 { return v })
		} else {
			store(boxed, values, func(v float64) any { return v })
		}
	}
}

func devNull(b *testing.B) *os.File {
	file, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { file.Close() })
	return file
}

func write(b *testing.B, removed bool) {
	file, line := devNull(b), make([]byte, 0, 32)
	to := choose[io.Writer](removed, file, bufio.NewWriterSize(file, 64<<10))
	for b.Loop() {
		for i := range int64(200) {
			if _, err := to.Write(append(strconv.AppendInt(line, 1e9+i, 10), '\n')); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func clock(b *testing.B, removed bool) {
	stamps, text := make([]int64, 500), make([]byte, 0, 32)
	for b.Loop() {
		now := time.Now()
		for i := range stamps {
			if !removed {
				now = time.Now()
			}
			stamps[i] = now.UnixNano() + int64(len(strconv.AppendInt(text, int64(1000+i), 10)))
		}
	}
}

// churn is some tens of cycles of work that waits for nothing outside the core.
func churn(x uint64) uint64 {
	for range 8 {
		x = x*0x9E3779B97F4A7C15 ^ x>>29
	}
	return x
}

func mutex(b *testing.B, removed bool) {
	var lock sync.Mutex
	var total uint64
	b.RunParallel(func(pb *testing.PB) {
		own := uint64(1)
		for pb.Next() {
			if own = churn(own); !removed {
				lock.Lock()
				total += own
				lock.Unlock()
			}
		}
		lock.Lock()
		defer lock.Unlock()
		total += own
	})
}

func channel(b *testing.B, removed bool) {
	values, messages, done := randomOf[uint64](small, 100), make(chan []uint64), make(chan uint64)
	go func() {
		var state uint64
		for batch := range messages {
			for _, v := range batch {
				state = churn(state + v)
			}
		}
		done <- state
	}()
	for b.Loop() {
		for batch := range slices.Chunk(values, choose(removed, 1, small)) {
			messages <- batch
		}
	}
	close(messages)
	<-done
}

//go:noinline
func keepLarge(values []uint8, kept []*uint64, slab []uint64) []*uint64 {
	for i, v := range values {
		if v < 128 {
			continue
		}
		var p *uint64
		if slab == nil {
			p = new(uint64)
		} else {
			p = &slab[i]
		}
		*p, kept = uint64(v), append(kept, p)
	}
	return kept
}

func keep(b *testing.B, removed bool) {
	const n = unlearnable / 4
	values, kept, slab := randomOf[uint8](n, 256), make([]*uint64, 0, n), choose(removed, nil, make([]uint64, n))
	for b.Loop() {
		keepLarge(values, kept, slab)
	}
}
