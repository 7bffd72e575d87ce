package measure

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

func TestAWorkingSetEndsUpInAGoodPlace(t *testing.T) {
	for good := range int64(8) {
		p := placer{places: 8}
		isGood := func(place int64) bool { return place%2 == good%2 }
		for range 30 {
			rate := 62.0
			if isGood(p.next()) {
				rate = 64
			}
			p.judge(new(quietly(rate, 3)))
		}
		if a, b := p.next(), p.next(); !isGood(a) || a != b {
			t.Errorf("with place %d good, it ended up at %d and %d", good, a, b)
		}
	}
}

func TestWithoutQuietChunksAWorkingSetKeepsMoving(t *testing.T) {
	p, seen := placer{places: 8}, map[int64]bool{}
	for range 8 {
		seen[p.next()] = true
		p.judge(&quiet.Tally{})
	}
	if len(seen) != 8 {
		t.Errorf("it was only at %v", seen)
	}
}
