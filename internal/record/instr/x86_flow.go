package instr

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

var (
	x86Idle       = regexp.MustCompile(`^(?:NOP|PREFETCH\w*|VZERO\w+|[LS]FENCE|PAUSE|CLD|STD|INT|UD\d|HLT)$`)
	x86OnlyReads  = regexp.MustCompile(`^(?:CMP|P?TEST|TESTP[SD]|BT|U?COMIS[SD]|PUSH|CALL|J\w+)$`)
	x86OnlyWrites = regexp.MustCompile(
		`^(?:MOV|LEA$|POP|SET|CVT|SQRT|ROUND|RNDSCALE|BS[FR]$|[LT]ZCNT|PSHUF(?:D|[HL]W)|PMOV|P?EXTR|LDDQU)`)
	x86Moves       = regexp.MustCompile(`^(?:MOV(?:[SZ]XD?|[AU]P[SD]|DQ[AU]\d*|S[SD]|NT\w+)?|PUSH|POP|LDDQU|LEAVE)$`)
	x86ReadsFlags  = regexp.MustCompile(`^(?:J[^M]|CMOV|SET|ADC$|SBB|RC[LR]$)`)
	x86KeepsFlags  = regexp.MustCompile(`^(?:J|CMOV|SET|LEA|NOT|XCHG|BSWAP|MOV|CDQ|CQO|CWD)`)
	x86Multiplying = regexp.MustCompile(`^(?:MUL|FN?M|DP|RCP|RSQRT|PMUL|PMADD|PDP|PSAD|AES|SHA|PCLMUL|GF2P8)`)
	x86Crossing    = regexp.MustCompile(`^(?:CVT|P?MOVMSK|MOV[DQ]$|PEXTR|PINSR|U?COMI|PTEST)`)
)

const x86AX, x86CX, x86DX, x86BP, x86SI, x86DI Register = 1, 2, 3, 6, 7, 8

// x86Register returns 0 for those that the model does not follow.
func x86Register(r x86asm.Reg) Register {
	const stackPointer = 4
	var number x86asm.Reg
	switch {
	case r >= x86asm.X0 && r <= x86asm.Z31:
		return FirstVector + Register((r-x86asm.X0)%32)
	case r >= x86asm.AX && r <= x86asm.R15:
		number = (r - x86asm.AX) % 16
	case r >= x86asm.AH && r <= x86asm.R15B: // AH to BH are parts of the first four
		number = r - x86asm.AH
	case r >= x86asm.AL && r < x86asm.AH:
		number = r - x86asm.AL
	default:
		return 0
	}
	if number == stackPointer {
		return StackPointer
	}
	return 1 + Register(number)
}

// x86Flow fills in the Flow. The name lacks the V of an AVX form.
func (c *Class) x86Flow(in x86asm.Inst, name string, width int) {
	op := &c.Flow
	op.Mnemonic = strings.TrimSuffix(in.Op.String(), "_XMM")
	if x86Idle.MatchString(name) {
		return
	}
	if c.Repeats {
		op.Loads, op.Stores, op.Address.Base = c.Loaded, c.Stored, x86DI
		op.Reads, op.Writes = []Register{x86CX, x86SI, x86DI}, []Register{x86CX, x86SI, x86DI}
		if strings.HasPrefix(name, "STOS") {
			op.Loads = 0
		}
		return
	}
	c.x86Operands(in, name)
	op.Unit, op.Formula = x86Unit(in, name, width), x86Formula(name)
	c.x86Implied(in, name)
	if x86ReadsFlags.MatchString(name) {
		op.Reads = append(op.Reads, Flags)
	}
	if width == 0 && op.Unit != "" && !x86KeepsFlags.MatchString(name) || width > 0 && x86OnlyReads.MatchString(name) {
		op.Writes = append(op.Writes, Flags)
	}
}

func (c *Class) x86Operands(in x86asm.Inst, name string) {
	op := &c.Flow
	isAVX := name != op.Mnemonic
	replaces := x86OnlyWrites.MatchString(name) || name == "IMUL" && in.Args[2] != nil ||
		isAVX && !strings.HasPrefix(name, "F") && !strings.HasPrefix(name, "PDP")
	for i, arg := range in.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			r := x86Register(arg)
			isResult := i == 0 && !x86OnlyReads.MatchString(name)
			if r != 0 && (isResult || name == "XCHG" || name == "XADD") {
				op.Writes = append(op.Writes, r)
			}
			if r != 0 && (!isResult || !replaces) {
				op.Reads = append(op.Reads, r)
			}
		case x86asm.Mem:
			op.Address = x86Address(arg, in.Len)
			op.Loads, op.Stores = c.Loaded, c.Stored
		case x86asm.Imm:
			op.Constant = int64(arg)
		}
	}
}

func x86Address(m x86asm.Mem, length int) Address {
	a := Address{
		Base:   x86Register(m.Base),
		Index:  x86Register(m.Index),
		Scale:  int64(m.Scale),
		Offset: int64(int32(m.Disp)),
	}
	if m.Base == x86asm.RIP {
		a.Offset += int64(length)
	}
	return a
}

func x86Unit(in x86asm.Inst, name string, width int) record.Kind {
	_, toMemory := in.Args[0].(x86asm.Mem)
	_, fromMemory := in.Args[1].(x86asm.Mem)
	isLock := func(p x86asm.Prefix) bool { return p&0xFF == x86asm.PrefixLOCK }
	switch {
	case slices.ContainsFunc(in.Prefix[:], isLock), name == "XCHG" && (toMemory || fromMemory), name == "MFENCE":
		return record.Atomics
	case x86Moves.MatchString(name), name == "CALL", name == "RET", name == "JMP",
		(toMemory || fromMemory) && (strings.HasPrefix(name, "MOV") || strings.Contains(name, "BROADCAST")):
		return ""
	case name == "DIV" || name == "IDIV":
		return record.Divides
	case name == "MUL" || name == "IMUL" || name == "CRC32":
		return record.Multiplies
	case width == 0:
		return record.Adds
	case strings.HasPrefix(name, "DIV"):
		return record.FloatDivides
	case strings.HasPrefix(name, "SQRT"):
		return record.SquareRoots
	case x86Multiplying.MatchString(name):
		return record.FloatMuls
	case x86Float.MatchString(name), x86Crossing.MatchString(name):
		return record.FloatAdds
	case x86Shuffle.MatchString(name), x86VectorMove.MatchString(name):
		return record.Shuffle
	}
	return record.VectorAdds
}

func x86Formula(name string) Formula {
	switch {
	case name == "LEA":
		return AddressOf
	case x86Moves.MatchString(name),
		slices.Contains([]string{"ADD", "INC", "DEC", "OR", "CDQE", "MOVQ", "MOVD"}, name):
		return Sum
	case name == "AND":
		return Masked
	case name == "SUB":
		return Difference
	case name == "IMUL" || name == "SHL":
		return Product
	case name == "SHR" || name == "SAR":
		return ShiftRight
	}
	return Scrambled
}

// x86Implied adds what the operands do not show.
func (c *Class) x86Implied(in x86asm.Inst, name string) {
	op := &c.Flow
	stack := func(step int64) { op.Stepped, op.Step = StackPointer, step }
	switch {
	case (strings.Contains(name, "XOR") || name == "SUB") && len(op.Reads) == 2 && op.Reads[0] == op.Reads[1]:
		op.Reads, op.Unit, op.Formula = nil, "", Sum
	case name == "INC":
		op.Constant = 1
	case name == "DEC":
		op.Constant = -1
	case name == "OR":
		op.Constant = 0
	case name == "SAR" && op.Constant == 63:
		op.Formula = SignMask
	case name == "SHL" && op.Constant > 0:
		op.Constant = 1 << (op.Constant & 63)
	case name == "DIV" || name == "IDIV":
		// The remainder comes first, and steps as the dividend does.
		op.Reads = append(op.Reads, x86AX, x86DX)
		op.Writes, op.Formula = []Register{x86DX, x86AX}, Sum
	case name == "MUL" || name == "IMUL" && in.Args[1] == nil:
		op.Reads, op.Writes = append(op.Reads, x86AX), []Register{x86AX, x86DX}
	case name == "CQO" || name == "CDQ":
		op.Reads, op.Writes, op.Formula = []Register{x86AX}, []Register{x86DX}, Sum
	case name == "CDQE" || name == "CMPXCHG":
		op.Reads, op.Writes = append(op.Reads, x86AX), append(op.Writes, x86AX)
	case name == "PUSH":
		stack(-8)
		op.Address, op.Stores = Address{Base: StackPointer, Offset: -8}, 8
	case name == "POP":
		stack(8)
		op.Address, op.Loads = Address{Base: StackPointer}, 8
	case name == "LEAVE":
		stack(8)
		op.Reads, op.Writes = []Register{x86BP}, []Register{StackPointer}
	case name == "CALL":
		stack(-8)
		op.Control, op.Stores = Call, 0
	case name == "RET":
		stack(8)
		op.Control = Return
	case name == "JMP":
		op.Control = Jump
	case name == "SYSCALL":
		op.Control = SystemCall
	case c.Branches:
		op.Control = Branch
	}
}

// x86BitFlow fills in the Flow of what x86BitManipulation decodes, from a MOV with the same operands.
// third is the register in a VEX prefix, or -1 for ADCX and ADOX.
func (c *Class) x86BitFlow(move x86asm.Inst, opcode byte, third int) {
	const lowestBit, multiply = 0xF3, 0xF6
	move.Len = c.Length
	c.Flow.Mnemonic = "MOV"
	c.x86Operands(move, "MOV")
	op := &c.Flow
	op.Mnemonic, op.Unit = "BMI", record.Adds
	other := x86Register(x86asm.RAX + x86asm.Reg(max(0, third)))
	switch {
	case third < 0:
		op.Mnemonic, op.Reads = "ADCX", append(op.Reads, op.Writes...)
	case opcode == multiply:
		op.Mnemonic, op.Unit = "MULX", record.Multiplies
		op.Reads, op.Writes = append(op.Reads, x86DX), append(op.Writes, other)
	case opcode == lowestBit:
		op.Writes = []Register{other}
	case opcode > lowestBit-2: // all but RORX
		op.Reads = append(op.Reads, other)
	}
}
