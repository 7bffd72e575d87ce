package pipeline

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// noStep stands for a value from before the walk.
const noStep = -1

// step is one execution of an instruction. The steps that it waits for are given by their places in the walk.
type step struct {
	instruction int32
	data        []int32
	address     [2]int32
	// stored is the step whose store it loads, and sameLine one whose miss brings its line.
	stored, sameLine int32
	// straddles says that the store has only some of the bytes that it loads.
	taken, straddles bool
	// chance is spread evenly from 0 to 1 over an instruction's steps. Those under its rate mispredict or miss.
	chance float32
	place  uint64 // in memory
}

// Model is some walks through a program.
type Model struct {
	code  []Instruction
	tuned tuning.Core
	walks [][]step
	// visits counts each instruction's steps past the warm-up.
	visits []float64
	// walked holds the instructions that have any step. In a large program those are few.
	walked   []int
	patterns []pattern
}

// pattern is how an instruction's addresses follow each other.
type pattern int

const (
	inOrder   pattern = iota
	overPages         // in steady steps, each to another page
	scattered         // in no way that a prefetcher could guess
)

// NewModel starts the walks at each instruction as often as its weight says. The same input gives the same walks.
func NewModel(code []Instruction, weights []float64, tuned tuning.Core) *Model {
	m := &Model{code: code, tuned: tuned, visits: make([]float64, len(code))}
	random := rand.New(rand.NewPCG(1, 1))
	chances := make([]float64, len(code))
	var total, passed float64
	for i, weight := range weights {
		total, chances[i] = total+weight, random.Float64()
	}
	walks := float64(min(max(spreadOf(weights)/tuned.InstructionsPerWalk, tuned.LeastWalks), tuned.MostWalks))
	for i, weight := range weights {
		for passed += weight; float64(len(m.walks))+0.5 < walks*passed/total; {
			w := &walker{code: code, random: random, chances: chances, values: newValues(random)}
			m.walks = append(m.walks, w.walk(i, tuned.WalkSteps))
		}
	}
	for _, steps := range m.walks {
		for _, s := range steps[warmUpOf(steps):] {
			m.visits[s.instruction]++
		}
	}
	isWalked := make([]bool, len(code))
	for _, steps := range m.walks {
		for i := range steps {
			if at := int(steps[i].instruction); !isWalked[at] {
				isWalked[at], m.walked = true, append(m.walked, at)
			}
		}
	}
	m.findPatterns()
	m.findSharedLines()
	return m
}

// spreadOf returns over how many instructions the weights would be spread if they were even.
func spreadOf(weights []float64) int {
	total, squares := floats.Sum(weights), floats.Dot(weights, weights)
	if squares == 0 {
		return 0
	}
	return int(total * total / squares)
}

// warmUpOf returns how many steps only fill the core.
func warmUpOf(steps []step) int { return len(steps) / 4 }

type walker struct {
	code    []Instruction
	random  *rand.Rand
	chances []float64
	values  *values
	returns []int
}

func (w *walker) walk(at, most int) []step {
	steps := make([]step, 0, most)
	for at != Nowhere && len(steps) < most {
		in := &w.code[at]
		s := w.values.execute(in, int32(len(steps)))
		// Steps of the golden ratio fill the range more evenly than chance would.
		_, w.chances[at] = math.Modf(w.chances[at] + math.Phi)
		s.instruction, s.chance = int32(at), float32(w.chances[at])
		at, s.taken = w.follow(in)
		steps = append(steps, s)
	}
	return steps
}

func (w *walker) follow(in *Instruction) (next int, taken bool) {
	if in.Control == instr.Return && len(w.returns) > 0 {
		next, w.returns = w.returns[len(w.returns)-1], w.returns[:len(w.returns)-1]
		return next, true
	}
	if in.Control == instr.Straight || in.Control == instr.SystemCall {
		return in.Next, false
	}
	ways := in.Executed
	if in.Control != instr.Branch {
		ways = 0
		for _, edge := range in.Taken {
			ways += edge.Count
		}
	}
	next = Nowhere
	for choice, i := w.random.Float64()*ways, 0; !taken && i < len(in.Taken); i++ {
		if choice -= in.Taken[i].Count; choice < 0 {
			next, taken = in.Taken[i].To, true
		}
	}
	switch {
	case in.Control == instr.Branch && !taken:
		return in.Next, false
	case in.Control == instr.Call && next == Nowhere:
		w.values.skipCall(in)
		return in.Next, true
	case in.Control == instr.Call:
		w.returns = append(w.returns, in.Next)
	}
	return next, true
}

// findPatterns goes by how most of an instruction's addresses follow each other.
func (m *Model) findPatterns() {
	// A hash of a made-up counter has a steady stride too, but no array is that long.
	const longestStride = 1 << 31
	type history struct {
		place  uint64
		stride int64
	}
	votes := make([][scattered + 1]int, len(m.code))
	for _, steps := range m.walks {
		last := map[int32]history{}
		for _, s := range steps {
			if in := &m.code[s.instruction]; in.ReadMisses.Total()+in.WriteMisses.Total() == 0 {
				continue
			}
			before, seen := last[s.instruction]
			now := history{s.place, int64(s.place - before.place)}
			switch distance := max(now.stride, -now.stride); {
			case !seen:
				now.stride = 0
			case distance <= int64(m.tuned.PrefetchReach):
				votes[s.instruction][inOrder]++
			case now.stride == before.stride && distance < longestStride:
				votes[s.instruction][overPages]++
			case before.stride != 0:
				votes[s.instruction][scattered]++
			}
			last[s.instruction] = now
		}
	}
	m.patterns = make([]pattern, len(m.code))
	for i, v := range votes {
		switch {
		case m.code[i].StringBytes > 0:
		case v[scattered] >= v[inOrder]+v[overPages]:
			m.patterns[i] = scattered
		case v[overPages] > v[inOrder] && m.code[i].MissesEachTime():
			m.patterns[i] = overPages
		}
	}
}

// findSharedLines is for the other fields of a node whose first field missed: a simulated cache counts those as hits.
func (m *Model) findSharedLines() {
	for _, steps := range m.walks {
		// Made-up addresses have no alignment, so the bytes of a line may lie on either side of a miss.
		latest := map[uint64]int32{}
		for i := range steps {
			s, in := &steps[i], &m.code[steps[i].instruction]
			if in.Loads == 0 {
				continue
			}
			for line := s.place/LineBytes - 1; len(latest) > 0 && line != s.place/LineBytes+2; line++ {
				earlier, missed := latest[line]
				if distance := int64(s.place - steps[earlier].place); missed && max(distance, -distance) < LineBytes {
					s.sameLine = max(s.sameLine, earlier)
				}
			}
			if _, missed := levelOf(in.ReadMisses, in.Executed, s.chance); missed && m.patterns[s.instruction] == scattered {
				latest[s.place/LineBytes] = int32(i)
			}
		}
	}
}

// levelOf returns the level that serves one execution.
func levelOf(misses ByLevel, executed float64, chance float32) (level int, missed bool) {
	left := float64(chance) * executed
	for level, lines := range slices.Backward(misses[:]) {
		if left -= lines; left < 0 {
			return level, true
		}
	}
	return 0, false
}

// IsScattered reports whether an instruction's misses are waited for, and not prefetched.
func (m *Model) IsScattered(instruction int) bool { return m.patterns[instruction] == scattered }
