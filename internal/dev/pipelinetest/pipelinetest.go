// Package pipelinetest has a made-up core and small loops, for tests whose answers can be worked out by hand.
package pipelinetest

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// Core is much like Intel's Skylake.
func Core() *pipeline.Core {
	return &pipeline.Core{
		GHz: 2,
		PerCycle: map[record.Kind]float64{
			record.Width:        4,
			record.Adds:         4,
			record.Loads:        2,
			record.Stores:       1,
			record.VectorLoads:  2,
			record.VectorStores: 1,
			record.Jumps:        1,
			record.Calls:        0.25,
			record.Multiplies:   1,
			record.Divides:      0.1,
			record.Atomics:      0.05,
			record.FloatAdds:    2,
			record.FloatMuls:    2,
			record.FloatDivides: 0.25,
			record.SquareRoots:  1.0 / 6,
			record.VectorAdds:   3,
			record.Shuffle:      1,
		},
		Cycles: map[record.Kind]float64{
			record.Multiplies.Latency(): 3, record.Divides.Latency(): 20, record.FloatAdds.Latency(): 4,
			record.FloatMuls.Latency(): 4, record.FloatDivides.Latency(): 14, record.SquareRoots.Latency(): 18,
			record.VectorAdds.Latency(): 1, record.Forwards.Latency(): 5, record.FloatForwards.Latency(): 6,
			record.VectorLoads.Latency(): 12, record.Mispredict: 16,
		},
		L1Latency: 5, L1BytesPerCycle: 64,
		Latency: pipeline.ByLevel{14, 70, 200},
		Read:    pipeline.ByLevel{2, 6, 12}, Write: pipeline.ByLevel{3, 8, 16}, Scattered: pipeline.ByLevel{2, 8, 20},
	}
}

// Trips is how often a [Loop] goes round.
const Trips = 1000

// The registers that the loops use.
const (
	Counter instr.Register = 1 + iota
	Pointer
	Value
)

// Loop adds a counter and a branch to a body.
func Loop(body ...pipeline.Instruction) []pipeline.Instruction {
	code := append(slices.Clone(body),
		pipeline.Instruction{Op: instr.Op{
			Mnemonic: "INC", Unit: record.Adds, Formula: instr.Sum, Constant: 1,
			Reads: []instr.Register{Counter}, Writes: []instr.Register{Counter, instr.Flags},
		}},
		pipeline.Instruction{
			Op: instr.Op{
				Mnemonic: "JNE",
				Unit:     record.Adds,
				Control:  instr.Branch,
				Reads:    []instr.Register{instr.Flags},
			},
			Taken: []pipeline.Edge{{To: 0, Count: Trips}},
		})
	for i := range code {
		code[i].Place, code[i].Executed, code[i].Next = uint64(i), Trips, (i+1)%len(code)
	}
	return code
}

// Compute writes one register from another.
func Compute(unit record.Kind, to, from instr.Register) pipeline.Instruction {
	return pipeline.Instruction{Op: instr.Op{
		Mnemonic: string(unit), Unit: unit, Reads: []instr.Register{from}, Writes: []instr.Register{to},
	}}
}

// Load misses all the caches every time.
func Load(to instr.Register, address instr.Address) pipeline.Instruction {
	return pipeline.Instruction{
		Op: instr.Op{
			Mnemonic: "MOV",
			Formula:  instr.Sum,
			Writes:   []instr.Register{to},
			Address:  address,
			Loads:    8,
		},
		ReadMisses: pipeline.ByLevel{2: Trips},
	}
}

// Coin is a branch that a simulated predictor gets wrong half the time.
func Coin() pipeline.Instruction {
	return pipeline.Instruction{
		Op:          instr.Op{Mnemonic: "JE", Unit: record.Adds, Control: instr.Branch},
		Mispredicts: Trips / 2,
	}
}
