package corpus

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

func BenchmarkLater(b *testing.B) {
	run(b,
		newPair("split", split, record.Allocation),
		newPair("scratch", scratch, record.Allocation),
		newPair("read", read, record.System),
		newPair("counter", counter, record.Contention),
		newPair("clamp", clamp, record.Branches),
		newPair("tokens", tokens, record.Branches),
		newPair("pointers", pointers, record.MemoryLatency),
		newPair("passes", passes, record.Bandwidth),
		newPair("stats", throughPointer, record.Dependency),
		newPair("digits", digits, record.ExecutionUnit),
		newPair("pixels", pixels, record.Issue),
		newPair("search", search, record.Branches, record.MemoryLatency),
	)
}

//go:noinline
func widestBySplit(lines []string) (widest int) {
	for _, l := range lines {
		for _, cell := range strings.Split(l, "\t") {
			widest = max(widest, len(cell))
		}
	}
	return widest
}

//go:noinline
func widestByCut(lines []string) (widest int) {
	for _, rest := range lines {
		for more := true; more; {
			var cell string
			cell, rest, more = strings.Cut(rest, "\t")
			widest = max(widest, len(cell))
		}
	}
	return widest
}

func split(b *testing.B, removed bool) {
	lines, widest := make([]string, 300), choose(removed, widestBySplit, widestByCut)
	for i := range lines {
		lines[i] = fmt.Sprintf("user%d\t%d", 1000+i, 5000+i)
	}
	for b.Loop() {
		widest(lines)
	}
}

//go:noinline
func median(values, buffer []uint64) uint64 {
	if buffer == nil {
		buffer = make([]uint64, len(values))
	}
	copy(buffer, values)
	slices.Sort(buffer)
	return buffer[len(buffer)/2]
}

func scratch(b *testing.B, removed bool) {
	const window = 6
	values, buffer := make([]uint64, small), choose(removed, nil, make([]uint64, window))
	for b.Loop() {
		for i := range small - window {
			median(values[i:i+window], buffer)
		}
	}
}

func read(b *testing.B, removed bool) {
	const size, entry = 16 << 10, 16
	path := filepath.Join(b.TempDir(), "entries")
	if err := os.WriteFile(path, make([]byte, size), 0o666); err != nil {
		b.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	buffered, one, text := bufio.NewReader(nil), make([]byte, entry), make([]byte, 0, 64)
	for b.Loop() {
		var from io.Reader = io.NewSectionReader(file, 0, size)
		if removed {
			buffered.Reset(from)
			from = buffered
		}
		for i := range int64(size / entry) {
			if _, err := io.ReadFull(from, one); err != nil {
				b.Fatal(err)
			}
			text = strconv.AppendInt(text[:0], 1e6+i+int64(one[0]), 10)
		}
	}
}

func counter(b *testing.B, removed bool) {
	var shared atomic.Uint64
	b.RunParallel(func(pb *testing.PB) {
		state, own := uint64(1), uint64(0)
		for pb.Next() {
			if state = churn(state); removed {
				own += state
			} else {
				shared.Add(state)
			}
		}
		shared.Add(own)
	})
}

//go:noinline
func clampByIf(to, values []uint8) {
	for i, v := range values[:len(to)] {
		switch {
		case v < 80:
			to[i] = 80
		case v > 170:
			to[i] = 170
		default:
			to[i] = v
		}
	}
}

//go:noinline
func clampByMin(to, values []uint8) {
	for i, v := range values[:len(to)] {
		to[i] = uint8(min(max(int(v), 80), 170))
	}
}

func clamp(b *testing.B, removed bool) {
	values, to := randomOf[uint8](unlearnable, 256), make([]uint8, unlearnable)
	limit := choose(removed, clampByIf, clampByMin)
	for b.Loop() {
		limit(to, values)
	}
}

//go:noinline
func countClasses(text []uint8, counts *[4]int) {
	for _, c := range text {
		switch {
		case c >= 'a' && c <= 'z':
			counts[0]++
		case c >= 'A' && c <= 'Z':
			counts[1] += 2
		case c >= '0' && c <= '9':
			counts[2] += 3
		}
	}
}

func tokens(b *testing.B, removed bool) {
	text, counts := randomOf[uint8](unlearnable, 128), new([4]int)
	if removed {
		text = inRuns(text)
	}
	for b.Loop() {
		countClasses(text, counts)
	}
}

//go:noinline
func totalOfItems(items []*line) (total uint64) {
	for _, item := range items {
		total += item.value
	}
	return total
}

func pointers(b *testing.B, removed bool) {
	const batch = 1 << 16
	lines, items, next := make([]line, hugeLines), make([]*line, hugeLines), uint32(0)
	for i := range uint32(hugeLines) {
		next = choose(removed, scattered(next, hugeLines), i)
		lines[i].value, items[i] = 1, &lines[next]
	}
	for start := 0; b.Loop(); start = (start + batch) % hugeLines {
		totalOfItems(items[start:][:batch])
	}
}

//go:noinline
func flip(values []uint64) {
	for ; len(values) >= 4; values = values[4:] {
		values[0], values[1], values[2], values[3] = ^values[0], ^values[1], ^values[2], ^values[3]
	}
}

// passes goes over all the data four times, or over each block.
func passes(b *testing.B, removed bool) {
	values := touched(hugeBytes / 16)
	for b.Loop() {
		for block := range slices.Chunk(values, choose(removed, len(values), small)) {
			for range 4 {
				flip(block)
			}
		}
	}
}

type moments struct{ mean float64 }

//go:noinline
func (m *moments) smoothInPlace(values []float64) {
	for _, v := range values {
		m.mean = 0.5*m.mean + v
	}
}

// smoothByFours takes four steps of the same recurrence at once.
//
//go:noinline
func (m *moments) smoothByFours(values []float64) {
	mean := m.mean
	for ; len(values) >= 4; values = values[4:] {
		mean = 0.0625*mean + (0.125*values[0] + 0.25*values[1] + (0.5*values[2] + values[3]))
	}
	m.mean = mean
}

func throughPointer(b *testing.B, removed bool) {
	values, m := randomOf[float64](small, 100), new(moments)
	smooth := choose(removed, m.smoothInPlace, m.smoothByFours)
	for b.Loop() {
		smooth(values)
	}
}

//go:noinline
func cellsOfAnyWidth(to, places []uint64, width uint64) {
	for i, place := range places[:len(to)] {
		to[i] = place/width ^ place%(width+1)
	}
}

//go:noinline
func cellsOfFixedWidth(to, places []uint64, _ uint64) {
	for i, place := range places[:len(to)] {
		to[i] = place/1000 ^ place%1001
	}
}

func digits(b *testing.B, removed bool) {
	places, to := randomOf[uint64](small/2, 1e9), make([]uint64, small/2)
	cells := choose(removed, cellsOfAnyWidth, cellsOfFixedWidth)
	for b.Loop() {
		cells(to, places, 1000)
	}
}

type picture struct {
	pixels []uint8
	width  int
}

//go:noinline
func (p *picture) at(x, y int) uint8 { return p.pixels[y*p.width+x] }

//go:noinline
func brightnessByCalls(p *picture) (total int) {
	for y := range len(p.pixels) / p.width {
		for x := range p.width {
			total += int(p.at(x, y))
		}
	}
	return total
}

//go:noinline
func brightnessInPlace(p *picture) (total int) {
	for y := range len(p.pixels) / p.width {
		for x := range p.width {
			total += int(p.pixels[y*p.width+x])
		}
	}
	return total
}

func pixels(b *testing.B, removed bool) {
	p, brightness := &picture{randomOf[uint8](8*small, 256), 1024}, choose(removed, brightnessByCalls, brightnessInPlace)
	for b.Loop() {
		brightness(p)
	}
}

//go:noinline
func countFound(sorted, keys []uint32) (found int) {
	for _, key := range keys {
		if _, is := slices.BinarySearch(sorted, key); is {
			found++
		}
	}
	return found
}

func search(b *testing.B, removed bool) {
	const size = 1 << 16
	sorted, keys := make([]uint32, size), randomOf[uint32](20_000, size)
	for i := range uint32(size) {
		sorted[i] = i
	}
	if removed {
		slices.Sort(keys)
	}
	for b.Loop() {
		countFound(sorted, keys)
	}
}
