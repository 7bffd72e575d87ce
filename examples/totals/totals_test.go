package totals

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

func sampleLog() string {
	random, statuses := rand.New(rand.NewPCG(1, 2)), []int{200, 204, 301, 304, 404, 500}
	var log strings.Builder
	for range 20_000 {
		fmt.Fprintf(&log, "/items/%d,%d,%d\n",
			random.IntN(9000)+1000, statuses[random.IntN(len(statuses))], random.IntN(9000)+1000)
	}
	return log.String()
}

func run(b *testing.B, total func(string) map[int]int) {
	log := sampleLog()
	for b.Loop() {
		total(log)
	}
}

func BenchmarkBySplitting(b *testing.B) { run(b, BySplitting) }

func BenchmarkByCutting(b *testing.B) { run(b, ByCutting) }

func BenchmarkInAnArray(b *testing.B) { run(b, InAnArray) }

func TestTheVersionsAgree(t *testing.T) {
	log := sampleLog()
	if want := BySplitting(log); len(want) != 6 || !maps.Equal(ByCutting(log), want) || !maps.Equal(InAnArray(log), want) {
		t.Errorf("they differ from %v", want)
	}
}
