package instr

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Mnemonics, without the V of their AVX forms.
var (
	x86Float = regexp.MustCompile(
		`^(?:ADD|SUB|MUL|DIV|SQRT|MIN|MAX|CMP|U?COMI|RCP|RSQRT|ADDSUB|HADD|HSUB|ROUND|RNDSCALE|(DP|FN?M(?:ADD|SUB|ADDSUB|SUBADD)(?:132|213|231)))([PS])([SD])$`)
	x86Simple = regexp.MustCompile(
		`^P(?:H?ADD|H?SUB|MIN|MAX|AVG|ABS|SIGN|SAD|CMPEQ|CMPGT|SLLV?|SRLV?|SRAV?)(?:US|S|U|BW)?([BWDQ])?$`)
	x86Logic   = regexp.MustCompile(`^(?:P(?:ANDN?|X?OR|TEST)|(?:ANDN?|X?OR|TEST)P[SD])$`)
	x86Shuffle = regexp.MustCompile(`^P(?:SHUF|UNPCK|ALIGNR|ACK|BLEND|S[LR]LDQ|ERM[DQ]$|ERM2I)`)
	x86Special = regexp.MustCompile(
		`^(?:AES|SHA1|SHA256|PCLMUL|PMULU?DQ|PCMP[EI]STR|PHMINPOS|MPSAD|GF2P8|CRC32$|I?DIV$)`)
	x86VectorMove = regexp.MustCompile(
		`^(?:MOV|LDDQU|P?MASKMOV|PMOV|P?BROADCAST|P?GATHER|PINSR|PEXTR|INSERT|EXTRACT|SHUFP|UNPCK|BLEND|PERM|CVT)`)
	x86Scalar = regexp.MustCompile(
		`^(?:ADD|SUB|AD[CO]X?|SBB|NEG|NOT|ANDN?|X?OR|I?MULX?|S[AH][LR][XD]?|R[OC][LR]X?|BSWAP|BS[FR]|[LT]ZCNT|POPCNT|BT[CRS]|BLS\w+|BZHI|BEXTR|PDEP|PEXT|LEA)$`)
	x86PureStore = regexp.MustCompile(`^(?:MOV|P?MASKMOV|SET|P?EXTR|CVT|STMXCSR|POP|STOS)`)
	x86PureLoad  = regexp.MustCompile(`^(?:CMP|TEST|BT|PUSH|CALL|JMP|I?MUL|I?DIV|LDMXCSR)$`)
	x86String    = regexp.MustCompile(`^(?:MOVS|STOS|LODS|SCAS|CMPS)([BWDQ])$`)
)

// X86 is the Decoder for x86-64.
func X86(code []byte) (Class, error) {
	if c, known := x86BitManipulation(code); known {
		return c, nil
	}
	// C compilers start every function with ENDBR64, which x86asm lacks.
	if marker := "\xF3\x0F\x1E\xFA"; bytes.HasPrefix(code, []byte(marker)) {
		return Class{Length: len(marker)}, nil
	}
	in, err := x86asm.Decode(code, 64)
	// x86asm reads AVX512-FP16, whose opcode maps are 5 and 6, as float32.
	if err != nil || in.Op == 0 || code[0] == 0x62 && code[1]&4 != 0 {
		return Class{}, fmt.Errorf("the bytes % x", code[:min(len(code), 6)])
	}
	c := Class{Length: in.Len}
	width := x86Width(in)
	name := strings.TrimSuffix(in.Op.String(), "_XMM")
	if width > 0 {
		name = strings.TrimPrefix(name, "V")
	}
	if width == 0 && name[0] == 'F' {
		c.x87(in, name)
		return c, nil
	}
	c.x86Memory(in, name, width)
	if offset, relative := in.Args[0].(x86asm.Rel); relative {
		c.Calls, c.Offset = in.Op == x86asm.CALL, int64(offset)+int64(in.Len)
		c.Branches = !c.Calls
	}
	c.Stops = in.Op == x86asm.JMP || in.Op == x86asm.RET
	c.x86Flow(in, name, width)
	if !c.x86Operations(in, name, width) {
		return c, fmt.Errorf("%s, for which there is no rule", in.Op)
	}
	return c, nil
}

// x86Width returns the bytes in the widest vector register among the operands.
func x86Width(in x86asm.Inst) (width int) {
	for _, arg := range in.Args {
		if r, ok := arg.(x86asm.Reg); ok {
			width = max(width, registerWidth(r))
		}
	}
	return width
}

func registerWidth(r x86asm.Reg) int {
	if r < x86asm.X0 || r > x86asm.Z31 {
		return 0
	}
	return map[byte]int{'X': 16, 'Y': 32, 'Z': 64}[r.String()[0]]
}

func laneBytes(letter byte) int { return 1 << strings.IndexByte("BWDQ", letter) }

func (c *Class) x86Memory(in x86asm.Inst, name string, width int) {
	if match := x86String.FindStringSubmatch(name); match != nil && width == 0 {
		c.Loaded, c.Stored, c.Repeats = laneBytes(match[1][0]), laneBytes(match[1][0]), true
		return
	}
	switch in.Op {
	case x86asm.PUSH, x86asm.CALL, x86asm.PUSHFQ:
		c.Stored = 8
	case x86asm.POP, x86asm.RET, x86asm.LEAVE, x86asm.POPFQ:
		c.Loaded = 8
	case x86asm.LEA, x86asm.NOP:
		return
	}
	i := slices.IndexFunc(in.Args[:], func(arg x86asm.Arg) bool { _, is := arg.(x86asm.Mem); return is })
	switch {
	case i < 0 || strings.HasPrefix(name, "PREFETCH"):
	case strings.Contains(name, "GATHER"):
		// Every lane is taken to be active. The letter after GATHER is the size of an index.
		_, sizes, _ := strings.Cut(name, "GATHER")
		element := 4
		if sizes[1:] == "Q" || sizes[1:] == "PD" {
			element = 8
		}
		c.Loaded = min(width, registerWidth(in.Args[i].(x86asm.Mem).Index)/laneBytes(sizes[0])*element)
	case name == "XCHG" || i == 0 && !x86PureLoad.MatchString(name) && !x86PureStore.MatchString(name):
		c.Loaded, c.Stored = in.MemBytes, in.MemBytes
	case i == 0 && x86PureStore.MatchString(name):
		c.Stored += in.MemBytes
	default:
		c.Loaded += in.MemBytes
	}
}

// x86Operations returns false if no rule says whether the instruction is arithmetic.
func (c *Class) x86Operations(in x86asm.Inst, name string, width int) bool {
	operands := slices.DeleteFunc(slices.Clone(in.Args[:]), func(arg x86asm.Arg) bool { return arg == nil })
	clears := strings.Contains(name, "XOR") && operands[len(operands)-1] == operands[len(operands)-2]
	float, simple := x86Float.FindStringSubmatch(name), x86Simple.FindStringSubmatch(name)
	switch {
	case clears:
	case x86Special.MatchString(name):
		c.count(roofline.Int64, width, 1, record.Unmatched)
	case width == 0:
		if x86Scalar.MatchString(name) && !x86Bookkeeping(in) {
			c.count(roofline.Int64, 0, 1, record.Scalar)
		}
	case float != nil:
		if float[2] == "S" {
			width = 0
		}
		perLane := 1
		if c.FMA = float[1] != ""; c.FMA {
			perLane = 2
		}
		c.count(map[string]roofline.DType{"S": roofline.Float32, "D": roofline.Float64}[float[3]], width, perLane, "")
	case x86Shuffle.MatchString(name):
		c.count(roofline.Int8, width, 1, record.Shuffle)
	case x86Logic.MatchString(name):
		c.count(roofline.Int64, width, 1, record.Logic)
	case simple != nil:
		c.count(map[string]roofline.DType{
			"": roofline.Int8, "B": roofline.Int8,
			"W": roofline.Int32, "D": roofline.Int32, "Q": roofline.Int64,
		}[simple[1]],
			width, 1, record.Logic)
	case name == "PMADDUBSW" || name == "PDPBUSD":
		c.count(roofline.Int8, width, 2, record.MultiplyAdd)
	case strings.HasPrefix(name, "PMUL") || name == "PMADDWD":
		c.count(roofline.Int32, width, 1, record.MultiplyAdd)
	default:
		return x86VectorMove.MatchString(name)
	}
	return true
}

// x86Bookkeeping reports whether an instruction adds a constant, as loops do
// to counters and pointers, or forms an address on the stack.
func x86Bookkeeping(in x86asm.Inst) bool {
	switch source := in.Args[1].(type) {
	case x86asm.Imm:
		return in.Op == x86asm.ADD || in.Op == x86asm.SUB
	case x86asm.Mem:
		return in.Op == x86asm.LEA && (source.Index == 0 || source.Base == x86asm.RSP)
	}
	return false
}

// x86BitManipulation decodes BMI1, BMI2 and ADX, which x86asm lacks and hashes and big numbers use.
func x86BitManipulation(code []byte) (Class, bool) {
	code = append(slices.Clone(code[:min(len(code), 15)]), make([]byte, 15)...)
	var modRM, immediate, rex int
	var wide bool
	if code[1]&0xF0 == 0x40 {
		rex = 1
	}
	switch opcodeMap := code[1] & 0x1F; {
	case code[0] == 0xC4 && opcodeMap == 2 && code[3] >= 0xF2 && code[3] <= 0xF7:
		modRM, wide = 4, code[2]&0x80 != 0
	case code[0] == 0xC4 && opcodeMap == 3 && code[3] == 0xF0:
		modRM, wide, immediate = 4, code[2]&0x80 != 0, 1
	case (code[0] == 0x66 || code[0] == 0xF3) && string(code[1+rex:4+rex]) == "\x0F\x38\xF6":
		modRM, wide = 4+rex, rex == 1 && code[1]&8 != 0
	default:
		return Class{}, false
	}
	extensions, third := code[1]&7*byte(rex), -1
	if code[0] == 0xC4 {
		extensions, third = ^code[1]>>5, int(^code[2]>>3&15)
	}
	// A MOV with the same operand bytes has the same length after its opcode.
	const anyREX, mov = 0x40, 0x8B
	move, err := x86asm.Decode(append([]byte{anyREX | extensions, mov}, code[modRM:]...), 64)
	c := Class{Length: modRM + move.Len - 2 + immediate, Loaded: move.MemBytes}
	if wide {
		c.Loaded *= 2
	}
	c.x86BitFlow(move, code[modRM-1], third)
	c.count(roofline.Int64, 0, 1, record.Scalar)
	return c, err == nil
}
