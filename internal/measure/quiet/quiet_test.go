package quiet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func recorded(t *testing.T, name string) (series []Chunk) {
	_, text, _ := strings.Cut(string(testenv.Read(t, "testdata/"+name+".txt")), "\n")
	var last Probe
	for line := range strings.Lines(text) {
		c, rate := Chunk{Before: last}, 0.0
		_, err := fmt.Sscan(line, &rate, &c.After.GHzBefore, &c.After.AddsPerNanosecond, &c.After.GHzAfter, &c.Nanoseconds)
		if err != nil {
			t.Fatal(err)
		}
		c.Work, last = rate*c.Nanoseconds, c.After
		series = append(series, c)
	}
	return series
}

func judge(floor float64, series []Chunk) (width float64, tally Tally) {
	g := Gauge{Floor: floor}
	g.Observe(series)
	tally.Add(series, g.FullWidth())
	return g.FullWidth(), tally
}

func within(got, want, share float64) bool { return math.Abs(got/want-1) <= share }

func TestARecordedCoreReachesItsLimitWhenQuiet(t *testing.T) {
	const limit = 128 // a line loaded and a line stored in each cycle
	width, tally := judge(0, recorded(t, "sometimes"))
	if _, perCycle := tally.Rates(); !within(width, 5.07, 0.005) || !within(perCycle, limit, 0.005) ||
		tally.Quiet > tally.Chunks/2 {
		t.Errorf("a width of %.2f, and %.1f bytes a cycle in %d of %d chunks", width, perCycle, tally.Quiet, tally.Chunks)
	}
}

func TestARecordedSiblingThatNeverRestsIsNotQuiet(t *testing.T) {
	for _, name := range []string{"never_rests", "light"} {
		series := recorded(t, name)
		if width, tally := judge(zen5Floor, series); width != 0 || tally.Quiet != 0 {
			t.Errorf("%s: a width of %.2f, and %d quiet chunks", name, width, tally.Quiet)
		}
		// A core that has no floor is misjudged only until the sibling first rests.
		misjudged, _ := judge(0, series)
		width, _ := judge(0, slices.Concat(series, recorded(t, "sometimes")))
		if misjudged == 0 || !within(width, 5.07, 0.005) {
			t.Errorf("%s: without a floor, the width is %.2f and then %.2f", name, misjudged, width)
		}
	}
}

// host makes up a series. Alone, its core does 64 units of work in a cycle.
type host struct {
	width      float64
	restsShare float64 // of the time, in spells of about 40 chunks
	clockJumps bool
	tickShare  float64 // of a reading's length
}

const workPerCycle = 64

func (h host) series(seed uint64, chunks int) (series []Chunk) {
	random := rand.New(rand.NewPCG(seed, 1))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	read := func(rate float64) float64 { return rate * (1 + h.tickShare*between(-1, 1)) }
	var last Probe
	resting, ghz := false, 3.0
	for i := range chunks {
		if i%40 == 0 {
			resting = random.Float64() < h.restsShare || i == 0 && h.restsShare > 0
		}
		if h.clockJumps && i%13 == 0 {
			ghz = between(2, 4)
		}
		// A busy sibling takes a part of the width, of the work, and even of the chain of adds.
		share := func(least, most float64) float64 {
			if resting {
				return 1
			}
			return between(least, most)
		}
		c := Chunk{Before: last, Nanoseconds: 1e5, After: Probe{
			GHzBefore: read(ghz * share(0.9, 1)), GHzAfter: read(ghz * share(0.9, 1)),
			AddsPerNanosecond: read(ghz * h.width * share(0.5, 0.95)),
		}}
		c.Work, last = workPerCycle*ghz*c.Nanoseconds*share(0.5, 1), c.After
		if random.IntN(20) == 0 {
			c.Nanoseconds *= between(1, 3) // an interrupt
		}
		series = append(series, c)
	}
	return series
}

func TestAnyWidthClockAndTimerGiveTheCoresOwnRate(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		h := host{
			width:      rapid.Float64Range(2, 10).Draw(t, "width"),
			restsShare: rapid.SampledFrom([]float64{0.05, 0.5, 1}).Draw(t, "rests"),
			clockJumps: rapid.Bool().Draw(t, "clock jumps"),
			tickShare:  rapid.SampledFrom([]float64{0.001, 0.006}).Draw(t, "tick"),
		}
		width, tally := judge(0, h.series(rapid.Uint64().Draw(t, "seed"), 4000))
		_, perCycle := tally.Rates()
		if !within(width, h.width, 0.005) || !tally.Enough() || !within(perCycle, workPerCycle, 0.005) {
			t.Fatalf("a width of %.2f, and %.2f a cycle from %d chunks", width, perCycle, tally.Rated())
		}
	})
}

func TestWithNoSiblingEveryChunkIsQuiet(t *testing.T) {
	_, tally := judge(0, host{width: 6, restsShare: 1, tickShare: 0.001}.series(1, 300)[1:])
	if tally.Quiet != tally.Chunks || tally.Rated() != tally.Chunks-2 {
		t.Errorf("%d of %d chunks are quiet, and %d give a rate", tally.Quiet, tally.Chunks, tally.Rated())
	}
}

func TestARestlessSiblingShowsNoFullWidth(t *testing.T) {
	for seed := range uint64(20) {
		if width, _ := judge(0, host{width: 4, tickShare: 0.001}.series(seed, 20_000)); width != 0 {
			t.Errorf("seed %d: found a width of %.2f", seed, width)
		}
	}
}

func TestAChunksOwnSpeedDoesNotChooseIt(t *testing.T) {
	series := host{width: 4, restsShare: 1}.series(1, 300)
	for i := range series {
		if i%3 > 0 {
			series[i].Work /= 2
		}
	}
	_, tally := judge(0, series)
	if _, perCycle := tally.Rates(); !within(perCycle, workPerCycle/2, 0.001) {
		t.Errorf("got %.2f a cycle, and most chunks did %d", perCycle, workPerCycle/2)
	}
}
