package pipeline_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	pt "github.com/ridgeline-go/ridgeline/internal/dev/pipelinetest"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

const x0, x1 = instr.FirstVector, instr.FirstVector + 1

// perTrip returns a loop's cycles.
func perTrip(code []pipeline.Instruction, without record.Cause) (sum pipeline.Cycles) {
	weights := slices.Repeat([]float64{1}, len(code))
	scenario := pipeline.Scenario{
		Core:     pt.Core(),
		Settings: []pipeline.Setting{{Mispredicts: 1, Memory: 1}},
		Without:  without,
	}
	for _, cycles := range pipeline.NewModel(code, weights, tuning.Default().Core).Estimate(scenario) {
		sum.Add(&cycles, 1.0/pt.Trips)
	}
	return sum
}

func TestALoopTakesItsGreatestBoundAndNotTheirSum(t *testing.T) {
	body := func(all ...pipeline.Instruction) []pipeline.Instruction { return all }
	store, load := pt.Compute("", 0, pt.Value), pt.Load(pt.Value, instr.Address{Base: pt.Pointer})
	store.Writes, store.Address, store.Stores, load.ReadMisses = nil, load.Address, 8, pipeline.ByLevel{}
	for name, c := range map[string]struct {
		body            []pipeline.Instruction
		cause           record.Cause
		cycles, without float64
	}{
		"a chain of adds":  {body(pt.Compute(record.FloatAdds, x0, x0)), record.Dependency, 4, 1},
		"through memory":   {body(load, pt.Compute(record.Adds, pt.Value, pt.Value), store), record.Dependency, 6, 1},
		"divides":          {body(pt.Compute(record.FloatDivides, x1, x0)), record.ExecutionUnit, 4, 1},
		"many moves":       {slices.Repeat(body(pt.Compute("", x1, x0)), 19), record.Issue, 5, 5},
		"a pointer chase":  {body(pt.Load(pt.Pointer, instr.Address{Base: pt.Pointer})), record.MemoryLatency, 200, 12},
		"a line each trip": {body(pt.Load(pt.Value, instr.Address{Base: pt.Pointer, Index: pt.Counter, Scale: 64})), record.Bandwidth, 12, 1.5},
		"scattered loads": {
			body(pt.Compute(record.Multiplies, pt.Pointer, pt.Counter), pt.Load(pt.Value, instr.Address{Base: pt.Pointer})),
			record.MemoryLatency, 20, 12,
		},
		"a coin": {body(pt.Coin()), record.Branches, 9.1, 1},
	} {
		code := pt.Loop(c.body...)
		with, without := perTrip(code, ""), perTrip(code, c.cause)
		if math.Abs(with.Total()/c.cycles-1) > 0.05 || math.Abs(without.Total()/c.without-1) > 0.05 {
			t.Errorf("%s: got %.2f cycles, and %.2f without %s", name, with.Total(), without.Total(), c.cause)
		}
		if share := with.Of(c.cause) / with.Total(); share < 0.85 {
			t.Errorf("%s: %s has only %.2f of %v", name, c.cause, share, with)
		}
	}
}

func TestOnlyALoadThatIsWiderThanItsStoresWaitsForThem(t *testing.T) {
	access := func(offset int64, loads, stores int) pipeline.Instruction {
		in := pt.Compute("", 0, pt.Value)
		in.Writes, in.Address, in.Loads, in.Stores = nil, instr.Address{Base: pt.Pointer, Offset: offset}, loads, stores
		return in
	}
	for name, c := range map[string]struct {
		body   []pipeline.Instruction
		stalls float64
	}{
		"two words, then both":    {[]pipeline.Instruction{access(0, 0, 8), access(8, 0, 8), access(0, 16, 0)}, 1},
		"four words, then halves": {[]pipeline.Instruction{access(0, 0, 8), access(8, 0, 8), access(16, 0, 8), access(24, 0, 8), access(0, 16, 0), access(16, 16, 0)}, 1},
		"a byte, then its word":   {[]pipeline.Instruction{access(0, 0, 1), access(0, 8, 0)}, 1},
		"both, then one word":     {[]pipeline.Instruction{access(0, 0, 16), access(8, 8, 0)}, 0},
		"a word, then both twice": {[]pipeline.Instruction{access(8, 0, 8), access(0, 0, 16), access(0, 16, 0)}, 0},
	} {
		if got := perTrip(pt.Loop(c.body...), "")[pipeline.Straddle] / tuning.Default().Core.Straddle; math.Abs(got-c.stalls) > 0.1 {
			t.Errorf("%s: got %.2f stalls", name, got)
		}
	}
}

func TestNoLoopBeatsTheCoresWidthOrGainsByLosingACause(t *testing.T) {
	units := []record.Kind{"", record.Adds, record.Multiplies, record.Divides, record.FloatAdds, record.Shuffle}
	testenv.FewChecks(t)
	testenv.Check(t, func(t *rapid.T) {
		register := rapid.Custom(
			func(t *rapid.T) instr.Register { return instr.Register(rapid.IntRange(2, 6).Draw(t, "r")) })
		var body []pipeline.Instruction
		for _, unit := range rapid.SliceOfN(rapid.SampledFrom(units), 1, 8).Draw(t, "units") {
			body = append(body, pt.Compute(unit, register.Draw(t, "to"), register.Draw(t, "from")))
		}
		code, cause := pt.Loop(
			body...), rapid.SampledFrom([]record.Cause{record.Dependency, record.Branches}).
			Draw(t, "cause")
		with, without := perTrip(code, ""), perTrip(code, cause)
		const noise = 0.95
		if !(without.Total() >= noise*float64(len(body)+1)/4 && with.Total() >= noise*without.Total()) {
			t.Errorf("got %v, and %v without %s", with, without, cause)
		}
	})
}
