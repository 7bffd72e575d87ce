// Package spec describes kernels as data. The generator turns a description
// into assembly and the twin interprets the same description in plain Go, so
// the two cannot drift apart unnoticed.
package spec

import (
	"unsafe"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
)

// Args is the one argument of every kernel. The generator takes the field
// offsets from this type.
type Args struct {
	Dst    unsafe.Pointer // what the kernel writes
	Src    unsafe.Pointer // what it reads
	Src2   unsafe.Pointer // triad's second source
	Regs   unsafe.Pointer // register images: see Kernel.Registers
	Stride uintptr        // bytes from one stream of an array to the next; a Walk's address mask
	Steps  uintptr        // loop iterations per pass, at least 1
	Passes uintptr        // repeats of those iterations, at least 1 (Stream only)
	Cursor uintptr        // a Walk's offset or Branch's bits, kept from call to call
}

// Shape says which generator function and which twin serve a kernel.
type Shape int

// The shapes.
const (
	Stream     Shape = iota // sequential loads and stores
	Walk                    // whole cache lines in a scattered order
	Chase                   // dependent loads
	Arithmetic              // registers only
	Core                    // one class of instruction, on registers and the accumulators' own places
)

// Move is what a Stream kernel does with each vector.
type Move int

// The moves, on float64 lanes.
const (
	Read   Move = iota // load src
	Write              // dst = k
	Copy               // dst = src
	Update             // dst += k
	Triad              // dst = src + k*src2
)

// Means is the kind of instruction with which a Stream kernel moves its bytes.
type Means int

// The means.
const (
	Vectors   Means = iota // loads and stores
	RepString              // one REP STOSQ or REP MOVSB for a whole pass
	ZeroLine               // DC ZVA
)

// Elem is the type of an Arithmetic kernel's input lanes.
type Elem string

// The element types.
const (
	Float64  Elem = "float64"
	Float32  Elem = "float32"
	Float16  Elem = "float16"
	BFloat16 Elem = "bfloat16"
	Int64    Elem = "int64"
	Int32    Elem = "int32"
	Int8     Elem = "int8"
)

// Size returns the bytes in one lane.
func (e Elem) Size() int {
	switch e {
	case Float64, Int64:
		return 8
	case Float32, Int32:
		return 4
	case Float16, BFloat16:
		return 2
	default:
		return 1
	}
}

// Op is one update of an accumulator from the operands a and b.
type Op int

// The operations.
const (
	FMA     Op = iota // acc += a*b, rounded once
	MulAdd            // acc = acc*a + b, in two instructions
	Mul               // acc *= a
	Add               // acc += b
	Sum               // acc = a + b, an add that waits for nothing
	Dot               // acc += a·b over each 32 bits, in one instruction
	WideDot           // the same by widening multiplies and an add
	Xor               // acc ^= b
	MatMul            // acc += a×bᵀ for the 2-row matrices in each 16 bytes
	TileMul           // acc += a×b for 16-row tiles, b packed by 32 bits
	Shuffle           // acc[i] = acc[a[i]] within each 16 bytes

	// The rest are the Core kernels' own.
	Product // acc = a*b, a multiply that waits for nothing
	Div     // acc /= a; on integers, acc = (acc + a) / b
	Root    // acc = √acc
	Jump    // acc += b, past a jump
	Branch  // acc shifts left, and a branch on the bit that left it decides whether acc ^= a
	Load    // acc from its place in Args.Dst
	Follow  // acc, a vector register, from a place that holds 0, at an address that waits for the last acc
	Store   // acc to its place
	Forward // Store, then Load
	Call    // a function that returns at once
	Atomic  // add b to acc's place
	Aside   // an add on the vector unit, whose result nothing uses
)

// Changes is false for the operations that leave their accumulator as it is.
func (op Op) Changes() bool { return op < Store }

// Instr applies Op to accumulator number Acc.
type Instr struct {
	Op  Op
	Acc int
}

// Feature is an instruction set extension that a kernel needs.
type Feature string

// Kernel is one row of the table.
type Kernel struct {
	Name  string
	Task  task.Name
	Needs []Feature
	Shape Shape
	// Scalable marks SVE, whose code is the same for every Width.
	Scalable bool
	Width    int // bytes per register; a lane's size for scalar code

	Move        Move
	Means       Means
	Zeros       bool // a Write's constant is 0
	Streams     int  // address streams per array
	Vectors     int  // per array and step, over all its streams
	ReadOnly    int  // how many of an Update's streams are only read
	NonTemporal bool // stores bypass the cache
	Prefetch    int  // bytes ahead that software prefetches, or 0

	// A Walk visits offset x, then x*Multiplier + Increment*LineBytes, modulo
	// a power of two. That is a permutation of the lines when Multiplier is
	// 1 modulo 4 and Increment is odd.
	Multiplier, Increment int

	// Window, unless 0, is the bytes within which a Chase stays before it moves on.
	Window int

	Elem Elem
	Body []Instr // a Stream that has one reads beside it, and its work is the operations
}

// Loop sizes that the generator, the twin and the plain Go kernels share.
const (
	LineBytes  = 64 // what a Walk reads at each stop
	WalkLines  = 4  // stops per step
	ChaseLoads = 16 // loads per step
	// VectorRegisters is how many every vector set has. A read's result is from its last that many loads.
	VectorRegisters = 16

	TileRows     = 16
	TileRowBytes = 64
)

// Arrays returns how many arrays share the working set.
func (k *Kernel) Arrays() int {
	switch k.Move {
	case Copy:
		return 2
	case Triad:
		return 3
	default:
		return 1
	}
}

// Advance returns the bytes by which one step moves each stream.
func (k *Kernel) Advance() int { return k.Vectors / k.Streams * k.Width }

// Accumulators returns how many accumulators the body uses.
func (k *Kernel) Accumulators() int {
	n := 0
	for _, in := range k.Body {
		n = max(n, in.Acc+1)
	}
	return n
}

// Registers returns how many images of Width bytes Args.Regs holds.
// Arithmetic reads a, b, a vector of 16-bit ones (or AMX's configuration) and the
// accumulators from there, and writes its accumulators to Args.Dst. The other shapes read k from
// the first image and leave their result in the second.
func (k *Kernel) Registers() int { return FirstAccumulator + k.Accumulators() }

// Positions in Args.Regs.
const (
	OperandA         = 0
	OperandB         = 1
	Ones             = 2
	FirstAccumulator = 3

	Constant = 0
	Result   = 1
)

// Work returns the useful bytes, dependent loads or operations in one step.
func (k *Kernel) Work() int {
	switch {
	case k.Shape == Core:
		return k.coreWork()
	case k.Computes():
		perLane := 0
		for _, in := range k.Body {
			perLane += max(1, map[Op]int{
				FMA: 2, MulAdd: 2, Dot: 2, WideDot: 2, MatMul: 4,
				TileMul: 2 * TileRows,
			}[in.Op])
		}
		return perLane * k.Width / k.Elem.Size()
	case k.Shape == Walk:
		return WalkLines * LineBytes
	case k.Shape == Chase:
		return ChaseLoads
	case k.Move == Update:
		return 2*k.Vectors*k.Width - k.ReadOnly*k.Advance()
	default:
		return k.Arrays() * k.Vectors * k.Width
	}
}

// Computes reports whether the kernel has accumulators.
func (k *Kernel) Computes() bool { return len(k.Body) > 0 }

// DotLength returns how many products one instruction adds into a lane.
func (k *Kernel) DotLength() int {
	if !k.Computes() {
		return 1
	}
	return max(1, map[Op]int{Dot: 4, WideDot: 4, MatMul: 8, TileMul: TileRowBytes}[k.Body[0].Op]/k.Elem.Size())
}

// rounds applies op to each of n accumulators in turn, repeat times.
func rounds(op Op, n, repeat int) []Instr {
	body := make([]Instr, n*repeat)
	for i := range body {
		body[i] = Instr{op, i % n}
	}
	return body
}
