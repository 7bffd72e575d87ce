package instr

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Values holds the general registers as a sample found them, by [Register].
type Values [StackPointer + 1]uint64

// ValuesFromPerf takes registers in the order in which Linux gives those of [PerfRegisters].
func ValuesFromPerf(arch string, given []uint64) (values Values) {
	order := []Register{x86AX, 4, x86CX, x86DX, x86SI, x86DI, x86BP, StackPointer, 9, 10, 11, 12, 13, 14, 15, 16}
	if arch == "arm64" {
		order = make([]Register, StackPointer)
		for i := range order {
			order[i] = Register(i + 1)
		}
	}
	for i, r := range order[:min(len(order), len(given))] {
		values[r] = given[i]
	}
	return values
}

// PerfRegisters returns the mask by which perf_event_open names the general registers, or 0 for another architecture.
func PerfRegisters(arch string) uint64 {
	return map[string]uint64{"amd64": 0xFF00FF, "arm64": 0xFFFFFFFF}[arch]
}

// GoroutineRegister returns the one in which Go code keeps its goroutine: R14 or R28.
func GoroutineRegister(arch string) Register {
	if arch == "arm64" {
		return 1 + 28
	}
	return 1 + 14
}

// Function is some machine code, decoded from its entry on.
type Function struct {
	starts []uint64
	ops    []Op
	// ends says that the next instruction is not reached by going on.
	ends []bool
	// jumpsTo holds the jumps that lead to an instruction.
	jumpsTo map[int][]int
	// Calls is false for a leaf.
	Calls bool
}

// DecodeFunction stops at what it cannot decode.
func DecodeFunction(arch string, entry uint64, code []byte) *Function {
	f := &Function{jumpsTo: map[int][]int{}}
	targets := map[uint64][]int{}
	for at := 0; at < len(code); {
		class, _ := Decode(arch, code[at:]) // one without a rule for its work still has a length
		if class.Length == 0 {
			break
		}
		if arch == "amd64" && isThreadLocal(code[at:]) {
			class.Flow.Loads, class.Flow.Stores = 0, 0
		}
		address := entry + uint64(at)
		if class.Branches {
			targets[address+uint64(class.Offset)] = append(targets[address+uint64(class.Offset)], len(f.ops))
		}
		f.starts, f.ops, f.ends = append(f.starts, address), append(f.ops, class.Flow), append(f.ends, class.Stops || class.Calls)
		f.Calls, at = f.Calls || class.Calls, at+class.Length
	}
	for i, start := range f.starts {
		if targets[start] != nil {
			f.jumpsTo[i] = targets[start]
		}
	}
	return f
}

// isThreadLocal looks for the prefix of FS or GS, whose base no sample has.
func isThreadLocal(code []byte) bool {
	for _, prefix := range code {
		switch prefix {
		case 0x64, 0x65:
			return true
		case 0x66, 0x67, 0xf0, 0xf2, 0xf3:
		default:
			return false
		}
	}
	return false
}

// Access is an instruction's use of memory, near a sample.
type Access struct {
	// At is the instruction's address in its file, and Offset the constant in its address.
	At     uint64
	Offset int64
	// Address is 0 if the registers no longer tell it.
	Address              uint64
	Bytes                int
	Writes, Atomic, Adds bool
	// Awaited marks the one that the sample is taken to have waited for.
	Awaited bool
}

// An interrupt comes once the oldest instruction has ended, so a sample lands just after a slow access. A core ends
// a few instructions at once, so it is looked for up to skid back. Those within reach are only noted, since a store is seldom waited for.
const skid, reach = 4, 12

// AccessesAround returns those near a sample, but for the stack's. bias is how far the code lies from where its file has it.
func (f *Function) AccessesAround(sample uint64, values *Values, bias uint64) (accesses []Access) {
	at, found := slices.BinarySearch(f.starts, sample)
	if !found {
		return nil
	}
	past := f.pathTo(at)
	isAwaited := false
	for back, i := range past {
		if access, found := f.accessOf(i, bias, func(r Register) (uint64, bool) { return f.valueBefore(past, back, r, values, bias) }); found {
			access.Awaited = !isAwaited && back < skid
			accesses, isAwaited = append(accesses, access), isAwaited || access.Awaited
		}
	}
	// Stores queue up, and then the core stops before the next one.
	ahead, known := *values, [StackPointer + 1]bool{}
	for r := range known {
		known[r] = true
	}
	valueAhead := func(r Register) (uint64, bool) { return ahead[r], known[r] }
	for i := at; i < min(len(f.ops), at+reach); i++ {
		if access, found := f.accessOf(i, bias, valueAhead); found && access.Address != 0 {
			access.Awaited = !isAwaited && i == at
			accesses = append(accesses, access)
		}
		op := &f.ops[i]
		if op.Control != Straight {
			break
		}
		result, isKnown := f.resultOf(i, bias, valueAhead)
		for _, r := range append(slices.Clip(op.Writes), op.Stepped) {
			if r <= StackPointer {
				ahead[r], known[r] = result, isKnown && r != op.Stepped
			}
		}
	}
	return accesses
}

// pathTo returns the instructions that probably ran before one, the latest first. At the head of a loop it takes the way round.
func (f *Function) pathTo(at int) (past []int) {
	for len(past) < reach {
		jumps, goesOn := f.jumpsTo[at], at > 0 && !f.ends[at-1]
		switch {
		case len(jumps) > 0 && jumps[len(jumps)-1] >= at, len(jumps) == 1 && !goesOn:
			at = jumps[len(jumps)-1]
		case goesOn:
			at--
		default:
			return past
		}
		past = append(past, at)
	}
	return past
}

// valueBefore returns what a register held before past[back] ran. If it has changed since, the instruction that set it may still tell.
func (f *Function) valueBefore(past []int, back int, r Register, values *Values, bias uint64) (uint64, bool) {
	value, isKept := values[r], true
	for _, i := range past[:back+1] {
		switch op := &f.ops[i]; {
		case op.Stepped == r && op.Step != 0:
			value -= uint64(op.Step)
		case slices.Contains(op.Writes, r) || op.Stepped == r:
			isKept = false
		}
	}
	if isKept {
		return value, true
	}
	for earlier := back + 1; earlier < len(past); earlier++ {
		if slices.Contains(f.ops[past[earlier]].Writes, r) {
			return f.resultOf(past[earlier], bias, func(r Register) (uint64, bool) { return f.valueBefore(past, earlier, r, values, bias) })
		}
	}
	return 0, false
}

type registerFile func(Register) (value uint64, known bool)

// resultOf knows that of an instruction which only takes an address or copies a register.
func (f *Function) resultOf(i int, bias uint64, valueOf registerFile) (uint64, bool) {
	switch op := &f.ops[i]; {
	case op.Formula == AddressOf:
		return f.addressOf(i, bias, valueOf)
	case op.Mnemonic == "MOV" && op.Loads == 0 && len(op.Reads) == 1 && op.Reads[0] <= StackPointer:
		return valueOf(op.Reads[0])
	}
	return 0, false
}

func (f *Function) addressOf(i int, bias uint64, valueOf registerFile) (address uint64, known bool) {
	a := f.ops[i].Address
	if a.Base > StackPointer || a.Index > StackPointer { // a gather
		return 0, false
	}
	address, known = uint64(a.Offset), true
	if a.Base == 0 && a.Index == 0 {
		address += f.starts[i] + bias
	}
	for _, term := range [...]struct {
		Register
		scale int64
	}{{a.Base, 1}, {a.Index, a.Scale}} {
		if term.Register != 0 {
			value, isKnown := valueOf(term.Register)
			address, known = address+value*uint64(term.scale), known && isKnown
		}
	}
	return address, known
}

func (f *Function) accessOf(i int, bias uint64, valueOf registerFile) (access Access, found bool) {
	op := &f.ops[i]
	if op.Loads+op.Stores == 0 || op.Address.Base == StackPointer {
		return access, false
	}
	access = Access{
		At: f.starts[i], Offset: op.Address.Offset, Bytes: max(op.Loads, op.Stores), Writes: op.Stores > 0, Atomic: op.Unit == record.Atomics,
		Adds: op.Stores > 0 && slices.Contains([]string{"XADD", "ADD", "INC", "DEC", "SUB", "LDADD"}, op.Mnemonic),
	}
	if address, known := f.addressOf(i, bias, valueOf); known {
		access.Address = address
	}
	return access, true
}
