package corpus

import (
	"bytes"
	"container/heap"
	"container/list"
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash"
	"hash/fnv"
	"io"
	"log"
	"math"
	"math/big"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"time"
)

func libraryPairs() []rulePair {
	return slices.Concat(encodingPairs(), containerPairs(), numberPairs(), callPairs())
}

func encodingPairs() []rulePair {
	values := randomOf[uint64](few, 1<<20)
	var buffer bytes.Buffer
	out := make([]byte, 0, 8*few)
	boxed := []any{7, "seven", 70, "seventy", 700}
	encoded := make([]byte, 8*len(values))
	var id [16]byte
	var digits [256]byte
	for value, digit := range "0123456789ABCDEFGHIJKLMNOPQRSTUV" {
		digits[digit] = byte(value)
	}
	return []rulePair{
		twins("small-transfer", func() (sum uint64) {
			reader, word := bytes.NewReader(encoded), out[:8]
			for range values {
				_, _ = io.ReadFull(reader, word)
				sum += binary.BigEndian.Uint64(word)
			}
			return sum
		}, func() (sum uint64) {
			block := out[:len(encoded)]
			_, _ = io.ReadFull(bytes.NewReader(encoded), block)
			for i := range values {
				sum += binary.BigEndian.Uint64(block[8*i:])
			}
			return sum
		}),
		twinsOver("short-codec", []string{"0123456789ABCDEF", "VUTSRQPONMLKJIHG"}, func(text string) int {
			_, _ = base32.HexEncoding.Decode(id[:], append(out[:0], text...))
			return int(id[4]) + int(id[9])
		}, func(text string) int {
			for group := range 2 {
				var word uint64
				for _, c := range []byte(text[8*group:][:8]) {
					word = word<<5 | uint64(digits[c])
				}
				binary.BigEndian.PutUint64(id[5*group:], word<<24)
			}
			return int(id[4]) + int(id[9])
		}),
		twinsOver("failing-call", []string{"2026-12-30"}, func(text string) int {
			return dayIn(text, time.RFC3339, time.RFC1123, time.Kitchen, time.DateTime, time.DateOnly)
		}, func(text string) int {
			return dayIn(text, time.DateOnly, time.RFC3339, time.RFC1123, time.Kitchen, time.DateTime)
		}),
		twins("binary", func() []byte {
			buffer.Reset()
			for _, v := range values {
				_ = binary.Write(&buffer, binary.BigEndian, v)
			}
			return buffer.Bytes()
		}, func() []byte {
			out = out[:0]
			for _, v := range values {
				out = binary.BigEndian.AppendUint64(out, v)
			}
			return out
		}),
		twinsOver("json", values, func(v uint64) int {
			text, _ := json.Marshal(struct{ ID uint64 }{v})
			return len(text)
		}, func(v uint64) int {
			out = append(strconv.AppendUint(append(out[:0], `{"ID":`...), v, 10), '}')
			return len(out)
		}),
		twinsOver("reflect", boxed, sizeByReflection, func(v any) int {
			switch v := v.(type) {
			case int:
				return v
			case string:
				return len(v)
			}
			return sizeByReflection(v)
		}),
	}
}

func dayIn(text string, layouts ...string) int {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.Day()
		}
	}
	return 0
}

func sizeByReflection(v any) int {
	value := reflect.Indirect(reflect.ValueOf(v))
	if value.Type().Implements(reflect.TypeFor[fmt.Stringer]()) || value.Kind() == reflect.String {
		return value.Len()
	}
	return int(value.Int())
}

type boxedHeap []uint64

func (h boxedHeap) Len() int           { return len(h) }
func (h boxedHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h boxedHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *boxedHeap) Push(v any)        { *h = append(*h, v.(uint64)) }
func (h *boxedHeap) Pop() any          { panic("unused") }

func containerPairs() []rulePair {
	values := randomOf[uint64](4*few, 1<<20)
	kept := make([]uint64, len(values))
	return []rulePair{
		twins("sort", func() uint64 {
			copy(kept, values)
			sort.Slice(kept, func(i, j int) bool { return kept[i] < kept[j] })
			return kept[few]
		}, func() uint64 {
			copy(kept, values)
			slices.Sort(kept)
			return kept[few]
		}),
		twins("list", func() (sum uint64) {
			queue := list.New()
			for _, v := range values {
				queue.PushBack(v)
			}
			for e := queue.Front(); e != nil; e = e.Next() {
				sum += e.Value.(uint64)
			}
			return sum
		}, func() (sum uint64) {
			var queue []uint64
			for _, v := range values { //nolint:staticcheck // they stand for items that come one at a time
				queue = append(queue, v)
			}
			for _, v := range queue {
				sum += v
			}
			return sum
		}),
		twins("heap", func() uint64 {
			h := boxedHeap(kept[:0])
			for _, v := range values {
				heap.Push(&h, v)
			}
			return h[0]
		}, func() uint64 {
			for i, v := range values {
				for ; i > 0 && v < kept[(i-1)/2]; i = (i - 1) / 2 {
					kept[i] = kept[(i-1)/2]
				}
				kept[i] = v
			}
			return kept[0]
		}),
	}
}

func numberPairs() []rulePair {
	values, floats := randomOf[uint64](few, 1<<20), randomOf[float64](few, 300)
	var secret [8]byte
	var block [8 * few]byte
	return []rulePair{
		twinsOver("big", values, func(v uint64) int {
			product := new(big.Int).Mul(new(big.Int).SetUint64(v), big.NewInt(1000))
			return int(product.Div(product, big.NewInt(7)).Int64())
		}, func(v uint64) int {
			if v > math.MaxUint64/1000 {
				return 0
			}
			return int(v * 1000 / 7)
		}),
		twinsOver("min-max", floats, func(v float64) int {
			return int(math.Min(math.Max(v, 16), 255))
		}, func(v float64) int { return int(min(max(v, 16), 255)) }),
		twinsOver("power", floats, func(v float64) int {
			return int(math.Pow(v, 3)) //nolint:staticcheck // it is what the rule is for
		}, func(v float64) int { return int(v * v * v) }),
		twins("secure-random", func() (n int) {
			for range few {
				read, _ := rand.Read(secret[:])
				n += read
			}
			return n
		}, func() (n int) {
			_, _ = rand.Read(block[:])
			for piece := range slices.Chunk(block[:], len(secret)) {
				n += copy(secret[:], piece)
			}
			return n
		}),
	}
}

type unknownWord string

func (w *unknownWord) Error() string { return "unknown word " + string(*w) }

//go:noinline
func hashWith(h hash.Hash64, text []byte) int {
	h.Write(text)
	return int(h.Sum64() >> 40)
}

func callPairs() []rulePair {
	items, logger, isVerbose := words(few), log.New(io.MultiWriter(), "", 0), false
	var failure error
	var text []byte
	var count int
	keptHash, unknown, step := fnv.New64a(), unknownWord(""), func() { count++ }
	return []rulePair{
		twinsOver("hasher", items, func(word string) int {
			text = append(text[:0], word[:4]...)
			return hashWith(fnv.New64a(), text)
		}, func(word string) int {
			text = append(text[:0], word[:4]...)
			keptHash.Reset()
			return hashWith(keptHash, text)
		}),
		twinsOver("error-text", items, func(word string) int {
			failure = fmt.Errorf("unknown word %s", word)
			return len(word)
		}, func(word string) int {
			unknown = unknownWord(word)
			if failure = &unknown; failure == io.EOF { //nolint:errorlint // it only keeps the error in use
				return 0
			}
			return len(word)
		}),
		twinsOver("log", items, func(word string) int {
			logger.Println("looking at", word)
			return strconv.IntSize + len(strconv.Quote(word))
		}, func(word string) int {
			if isVerbose {
				logger.Println("looking at", word)
			}
			return strconv.IntSize + len(strconv.Quote(word))
		}),
		twins("loop-defer", func() int {
			for range few {
				defer step()
			}
			return few
		}, func() int {
			for range few {
				step()
			}
			return few
		}),
	}
}
