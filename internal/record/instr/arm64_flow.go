package instr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

var (
	armRegister    = regexp.MustCompile(`\b(?:([XW])(\d+)|[VBHSDQ](\d+)|W?SP)\b`)
	armImmediate   = regexp.MustCompile(`#(-?\w+)`)
	armOnlyReads   = regexp.MustCompile(`^(?:F?C?CM[PN]E?|TST|[CT]BN?Z|B|BLR?|BR|RET|PRFU?M|ST\w+)$`)
	armAccumulates = regexp.MustCompile(`^(?:F?ML[AS]|[SU]ML[AS]L2?|MOVK|BFX?IL?|BI[TF]|BSL|INS|AES[ED]|SHA\w+)$`)
	armSetsFlags   = regexp.MustCompile(`^(?:F?C?CM[PN]E?|TST|(?:ADD|SUB|AND|BIC|ADC|SBC|NEG)S)$`)
	armReadsFlags  = regexp.MustCompile(`^(?:F?CS(?:EL|ETM?|IN[CV]|NEG)|CIN[CV]|CNEG|F?CCM[PN]E?|ADCS?|SBCS?)$`)
)

const armLink Register = 31

func armRegisters(operand string) (all []Register) {
	for _, match := range armRegister.FindAllStringSubmatch(operand, -1) {
		number, _ := strconv.Atoi(match[2] + match[3])
		switch {
		case match[1] != "":
			all = append(all, 1+Register(number))
		case match[3] != "":
			all = append(all, FirstVector+Register(number))
		default:
			all = append(all, StackPointer)
		}
	}
	return all
}

func armConstant(operand string) int64 {
	if match := armImmediate.FindStringSubmatch(operand); match != nil {
		constant, _ := strconv.ParseInt(match[1], 0, 64)
		return constant
	}
	return 0
}

// armFlow fills in the Flow from the operands as they are printed.
func (c *Class) armFlow(name string, operands []string) {
	op := &c.Flow
	op.Mnemonic, op.Loads, op.Stores = name, c.Loaded, c.Stored
	results := 1
	switch {
	case armOnlyReads.MatchString(name):
		results = 0
	case c.Loaded > 0:
		results = len(operands)
	}
	for i, operand := range operands {
		switch registers := armRegisters(operand); {
		case strings.HasPrefix(operand, "["):
			c.armAddress(operand, registers)
		case i < results && !armAccumulates.MatchString(name):
			op.Writes = append(op.Writes, registers...)
		case i < results:
			op.Reads, op.Writes = append(op.Reads, registers...), append(op.Writes, registers...)
		case len(registers) > 0:
			op.Reads = append(op.Reads, registers...)
		default:
			op.Constant += armConstant(operand)
		}
	}
	op.Unit, op.Control = c.armUnit(name), c.armControl(name)
	c.armFormula(name)
	if armSetsFlags.MatchString(name) {
		op.Writes = append(op.Writes, Flags)
	}
	if armReadsFlags.MatchString(name) || name == "B" && op.Control == Branch {
		op.Reads = append(op.Reads, Flags)
	}
	if op.Control == Call {
		op.Writes = []Register{armLink}
	}
}

func (c *Class) armAddress(operand string, registers []Register) {
	op := &c.Flow
	inside, after, _ := strings.Cut(operand, "]")
	if len(registers) > 0 {
		op.Address.Base = registers[0]
	}
	if len(armRegisters(inside)) > 1 {
		op.Address.Index, op.Address.Scale = registers[1], 1<<(armConstant(inside)&7)
	} else {
		op.Address.Offset = armConstant(inside)
	}
	if after != "" {
		op.Stepped, op.Step = op.Address.Base, op.Address.Offset+armConstant(after)
	}
}

func (c *Class) armUnit(name string) record.Kind {
	onVectors := slices.ContainsFunc(slices.Concat(c.Flow.Reads, c.Flow.Writes), Register.IsVector)
	switch {
	case strings.HasPrefix(name, "ST") && strings.Contains(name, "X"):
		return record.Atomics
	case c.Loaded+c.Stored > 0,
		slices.Contains([]string{"MOV", "FMOV", "NOP", "BL", "BLR", "BR", "RET", "PRFM"}, name),
		c.Stops:
		return ""
	case name == "UDIV" || name == "SDIV":
		return record.Divides
	case name == "FDIV":
		return record.FloatDivides
	case name == "FSQRT":
		return record.SquareRoots
	case !onVectors && (strings.Contains(name, "MUL") || strings.Contains(name, "MADD") || strings.Contains(name, "MSUB") ||
		strings.HasPrefix(name, "CRC")):
		return record.Multiplies
	case !onVectors:
		return record.Adds
	case c.FMA, strings.Contains(name, "MUL"), armMultiply.MatchString(name), armSpecial.MatchString(name):
		return record.FloatMuls
	case name[0] == 'F' || strings.HasSuffix(name, "CVTF"):
		return record.FloatAdds
	case armShuffle.MatchString(name):
		return record.Shuffle
	}
	return record.VectorAdds
}

func (c *Class) armControl(name string) Control {
	switch {
	case name == "BL" || name == "BLR":
		return Call
	case name == "RET":
		return Return
	case name == "SVC":
		return SystemCall
	case c.Stops:
		return Jump
	case c.Branches:
		return Branch
	}
	return Straight
}

func (c *Class) armFormula(name string) {
	op := &c.Flow
	switch name {
	case "AND", "ORR", "UBFIZ", "SBFIZ":
		op.Formula, op.Constant = Sum, 0
	case "ADD", "ADDS", "MOV", "SXTW", "ADRP":
		op.Formula = Sum
	case "SUB", "SUBS":
		op.Formula = Difference
	case "MUL":
		op.Formula = Product
	case "LSL":
		op.Formula, op.Constant = Product, 1<<(op.Constant&63)
	case "LSR", "ASR":
		op.Formula = ShiftRight
	default:
		if c.Loaded+c.Stored > 0 {
			op.Formula = Sum
		}
	}
}
