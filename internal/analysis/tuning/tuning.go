// Package tuning has every constant of the survey's model, each with its reason.
package tuning

import (
	"math"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Parameters is the model's constants, by the step that uses them.
type Parameters struct {
	Profile SampleRules
	Code    Code
	Core    Core
	Fit     Fit
	Gain    Gain
	Removes Removes
	Naming  Naming
	Scaling Scaling
}

// SampleRules is for turning samples into time.
type SampleRules struct {
	// LeastWaiting is the share of the time in locks or waits from which the scheduler's work is the workload's.
	// Under it, threads that the runtime wakes and parks beside a lone goroutine would count as contention.
	LeastWaiting float64
	// WaitDoubt is how many times as long threads may have waited as the dumps saw them. It keeps time that a
	// hypervisor took from being added to a few short waits.
	WaitDoubt float64
	// SlowestFault is the most that a page fault takes, in nanoseconds: one that clears a huge page.
	// Without it, all the kernel's time that no stack shows would pass for a few faults.
	SlowestFault float64
	// UsualCall is the nanoseconds of a command's system call or fault. Where they take SlowCalls times that
	// on average, a few may have all the time, so it is no longer shared out by their number.
	UsualCall, SlowCalls float64
	// Overlap is the part of a core that a command may use beyond its threads, since the runtime and the kernel work beside them.
	Overlap float64
	// Notable is the share of the time from which it matters that the counts missed it, or that the host took it.
	Notable float64
	// OtherWork is how many times as long one run must take as another to be doing other work. A neighbour gives up to twice.
	OtherWork float64
	// Ticks is the nanoseconds by which two runs may differ only because the kernel parts their time by its ticks.
	Ticks float64
}

// Code is for reading the counted instructions.
type Code struct {
	// SmallFunction is the most instructions in a call whose overhead is worth removing.
	SmallFunction float64
	// LargeCopy is the fewest bytes of a copy to the stack that is worth naming.
	LargeCopy int
	// Often is how many times a call must be counted to stand for its share of a longer run. Branches
	// that go the same ways in that many iterations are taken to do so in all.
	Often float64
	// MostUnclassed is the share of the instructions that may be unknown. With more, the counts would be too low to use.
	MostUnclassed float64
	// An empty loop has up to EmptyInstructions, as one over b.Loop does. Without counts, one may be empty under EmptyNanos: two cycles.
	EmptyInstructions, EmptyNanos float64
	// Code is of the kind that a roofline is for if Numeric of its instructions are floating-point or vector arithmetic.
	Numeric float64
	// Integer code is held to the ceiling of multiplies from that share of its operations. An instruction
	// that no ceiling measures is slow, so a smaller share of those, Unmatched, sets the pace.
	Multiplies, Unmatched float64
	// InstructionsPerRAMByte tells code that needs RAM's costs from code with a few first touches.
	InstructionsPerRAMByte float64
}

// Core is what no kernel of the suite measures, and the size of the simulation.
type Core struct {
	// WindowCycles is how many cycles' worth of instructions can be in flight. That has grown with the width of cores.
	WindowCycles float64
	// SlowestRAM is how many times as slow as the suite found it a program may find the last level: it
	// has small pages, other tenants and often one stream. It also stands for RAM where that was not measured.
	SlowestRAM float64
	// PageWalk is the cycles of a TLB miss, which each step of a long stride may pay.
	PageWalk float64
	// Straddle is the cycles from the end of a store until a wider load can have its bytes. Makers give 11 to 19.
	Straddle float64
	// PrefetchReach is the longest irregular step, in bytes, that a prefetcher still follows: a page.
	PrefetchReach int
	// StoreCost is how many times as long L1 takes over a byte that is stored as over one that is loaded.
	StoreCost float64
	// There is a walk for each InstructionsPerWalk of hot code, from LeastWalks to MostWalks. More only take longer.
	InstructionsPerWalk, LeastWalks, MostWalks int
	// A walk has WalkSteps, of which the first quarter only fills the core.
	WalkSteps int
}

// Fit is for holding the simulated stalls to the measured time.
type Fit struct {
	// Code that takes up to Tight times the model's time has no stalls. Slower code is allowed Usual times its time between
	// the stalls, or Loose without a quiet time. Without this slack, the model's own error would pass for mispredicts.
	Tight, Usual, Loose float64
	// Code gets stalls of its own if it has LeastSamples, and stays for LeastVisit cycles: a few times
	// what the core has in flight. Briefer visits overlap, so a profile cannot tell their times apart.
	LeastSamples, LeastVisit float64
	// Weighty is the share of the time that simulated misses must have before they may cost what the next level does.
	// For long strides it is WeightyIfStrided, since those miss the TLB too. Otherwise any slow code would be blamed on memory.
	Weighty, WeightyIfStrided float64
	// A real predictor learns up to Remembered mispredicts that repeat in every iteration, but not the end
	// of a loop of over LongestLoop trips. The simulated one learns none.
	Remembered, LongestLoop float64
	// Those are taken to be learned if they are MostlyLearnable of all, unless the code takes NotLearned times as long
	// as the model without them. Instruction fetch can explain less than that, and a neighbour up to NotLearnedIfShared.
	MostlyLearnable, NotLearned, NotLearnedIfShared float64
	// A chain keeps all its cycles if this part of them would go with it, in a loop of its own and among calls.
	// Otherwise one that is only just longer than another bound would get all the time.
	DecisiveInALoop, DecisiveAmongCalls float64
	// A function or loop is explained up to Skid times the model's time and Noise samples more. Samples
	// land a little after their cause, and beyond that the model does not know why the code is slow.
	Skid, Noise float64
}

// Gain is for what removing a cause would save.
type Gain struct {
	// Replacement is the cost of what takes the place of a system call or a lock, as a share of it.
	Replacement float64
	// LeastLeft is the fewest samples that are taken to remain, since less is not known to be left.
	LeastLeft float64
	// Aftermath is the most of the remaining time that may go with a cause, since that part is a guess.
	Aftermath float64
	// KeptCopies is the share of a concatenation's copying that is still needed once it does not allocate.
	KeptCopies float64
	// A gain's range starts at its power of Least, since what replaces a cost may take more than was reckoned. It ends
	// at its power of MostOfCause, or of MostOfRemedy for a change to a call, which also removes work around that call.
	Least, MostOfCause, MostOfRemedy float64
}

// widest is the greatest ratio of a range's ends. A wider one would say nothing.
const widest = 2.5

// OfCause gives a range to the likely gain of removing a cause.
func (g Gain) OfCause(likely float64) record.Gain { return g.around(likely, g.MostOfCause) }

// OfRemedy gives a range to that of following a rule.
func (g Gain) OfRemedy(likely float64) record.Gain { return g.around(likely, g.MostOfRemedy) }

func (g Gain) around(likely, most float64) record.Gain {
	low, high := math.Pow(likely, g.Least), math.Pow(likely, most)
	if high > widest*low {
		narrowed := math.Log(widest) / math.Log(high/low)
		low = likely * math.Pow(low/likely, narrowed)
		high = widest * low
	}
	const places = 100
	low = math.Ceil(low*places) / places
	return record.Gain{Likely: record.Tidy(likely), Low: low, High: math.Floor(min(high, widest*low)*places-1e-9) / places}
}

// Removes is how much of the time that a remedy aims at goes with it. Each rule names one of these, from its pair in the corpus.
type Removes struct {
	// NearlyAll is for work that is left out or done once, and Most for work that far less takes the place of.
	NearlyAll, Most float64
	// Half is for work that is done in a cheaper way, and Some for a few instructions of a short loop.
	Half, Some float64
}

// Naming is what is large enough to be told.
type Naming struct {
	// Line is the share of a cause that another line than its greatest must have.
	Line float64
	// Gain is the least that is stated. A smaller one is within the model's error.
	Gain float64
	// Samples is the fewest that a remedy must save. With fewer, chance may have put them on its lines.
	Samples float64
	// Contended is the share of the time in locks that must be on their slow paths.
	Contended float64
	// Prefetched is the share of their cost under which misses are taken to be hidden.
	Prefetched float64
}

// Scaling is for what holds back a workload with several threads.
type Scaling struct {
	// Good is the share of the possible speedup from which nothing is said to hold it. Independent work on a shared host gets little more.
	Good float64
	// Least is the share of the time of all CPUs that a lock, a line or any other holder must have.
	Least float64
	// FewestCPUs is how many must be free of other programs. With fewer, its threads seldom run together.
	FewestCPUs float64
	// Reach is the ticks within which two CPUs must touch a line. Further apart, they may have had two objects at one address.
	Reach float64
	// Meetings is how often two workers must be seen at a variable in one tick. That happens a few times when one takes over from another.
	Meetings float64
	// Spread is the lines for each CPU from which a variable is taken to be sharded already.
	Spread float64
	// Bystander weighs false sharing against true. Where a word that all write lies beside one that all read, each read sends the line
	// back and makes the next write slow too, so the reads cost more than their own samples show.
	Bystander float64
	// Allocating is the part of the time in the allocator and the collector that may be lost to several CPUs. One CPU pays the rest too.
	Allocating float64
	// LongWait is the fewest nanoseconds between a program's sleeps for its idle CPUs to be put down to unequal shares.
	LongWait float64
	// Brief is the share of the work outside a lock's slow path that locking and unlocking must have, for its section to be short.
	Brief float64
}

// Default returns those that surveys use.
func Default() *Parameters {
	return &Parameters{
		Profile: SampleRules{
			LeastWaiting: 0.01, WaitDoubt: 2, SlowestFault: 20_000, UsualCall: 1000, SlowCalls: 10, Overlap: 0.25, Notable: 0.1, OtherWork: 2.5,
			Ticks: 20e6,
		},
		Code: Code{
			SmallFunction: 60, LargeCopy: 64, Often: 4, MostUnclassed: 0.01, EmptyInstructions: 16, EmptyNanos: 0.7,
			Numeric: 0.1, Multiplies: 0.3, Unmatched: 0.1, InstructionsPerRAMByte: 2000,
		},
		Core: Core{
			WindowCycles: 40, SlowestRAM: 2.5, PageWalk: 30, Straddle: 15, PrefetchReach: 4 << 10, StoreCost: 2,
			InstructionsPerWalk: 8, LeastWalks: 8, MostWalks: 96, WalkSteps: 2048,
		},
		Fit: Fit{
			Tight: 1.08, Usual: 1.15, Loose: 1.3, LeastSamples: 20, LeastVisit: 500, Weighty: 0.3, WeightyIfStrided: 0.05,
			Remembered: 4000, LongestLoop: 64, MostlyLearnable: 0.7, NotLearned: 1.7, NotLearnedIfShared: 2.5,
			DecisiveInALoop: 1.0 / 5, DecisiveAmongCalls: 1.0 / 3, Skid: 2, Noise: 3,
		},
		Gain:    Gain{Replacement: 0.02, LeastLeft: 3, Aftermath: 0.5, KeptCopies: 0.5, Least: 0.45, MostOfCause: 1.6, MostOfRemedy: 2.4},
		Removes: Removes{NearlyAll: 0.93, Most: 0.8, Half: 0.6, Some: 0.25},
		Naming:  Naming{Line: 0.1, Gain: 1.1, Samples: 15, Contended: 0.05, Prefetched: 0.5},
		Scaling: Scaling{Good: 0.8, Least: 0.1, FewestCPUs: 1.3, Reach: 20, Meetings: 8, Spread: 2, Bystander: 2, Allocating: 0.5, LongWait: 2e6, Brief: 0.03},
	}
}
