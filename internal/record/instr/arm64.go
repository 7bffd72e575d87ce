package instr

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

var (
	armVector = regexp.MustCompile(`V\d+\.(\d*)([BHSDQ])`)
	armRange  = regexp.MustCompile(`V(\d+)\.\w+-V(\d+)`)
	armFloat  = regexp.MustCompile(
		`^F(?:(N?M(?:ADD|SUB)|ML[AS]|RECPS|RSQRTS)|ADDP?|SUB|N?MULX?|DIV|SQRT|ABD|(?:MIN|MAX)(?:NM)?[PV]?|C?CMPE?|CM\w\w|AC\w\w|RECPE|RSQRTE|RINT\w+)$`)
	armFloatMove = regexp.MustCompile(`^F(?:MOV|CVT|ABS|NEG|CSEL)`)
	armMove      = regexp.MustCompile(`^(?:[SU]?MOV|MVNI|DUP|INS|[SU]CVTF|[SU]XTL|[SU]?Q?XTN)`)
	armShuffle   = regexp.MustCompile(`^(?:TB[LX]|ZIP|UZP|TRN|EXT$|REV)`)
	armSpecial   = regexp.MustCompile(`^(?:AES|SHA|PMUL|CRC32|[SU]DIV$)`)
	armMultiply  = regexp.MustCompile(`^[SU]?(?:QR?D)?(?:MUL|(ML[AS]))`)
	armBitwise   = regexp.MustCompile(`^(?:AND|BIC|OR[RN]|EOR|NOT|MVN|BSL|BI[TF])$`)
	armScalar    = regexp.MustCompile(
		`^(?:([SU]?M(?:ADD|SUB)L?)|ADDS?|SUBS?|ADCS?|SBCS?|NEGS?|ANDS?|BICS?|OR[RN]|EO[RN]|MVN|[SU]?MUL[HL]?|MNEG|LS[LR]|ASR|ROR|EXTR|[SU]?BF\w+|CL[SZ]|RBIT|REV\d*)$`)
	armAccess = regexp.MustCompile(`^(?:LD|ST)(?:[1-4]R?|\w*?(P|RS?B|RS?H|RSW|PSW|R))$`)
)

// ARM64 is the Decoder for 64-bit Arm.
func ARM64(code []byte) (Class, error) {
	if c, known := laterARM64(code); known {
		return c, nil
	}
	in, err := arm64asm.Decode(code)
	if err != nil {
		return Class{Length: 4}, fmt.Errorf("the bytes % x", code[:min(len(code), 4)])
	}
	c, name := Class{Length: 4}, in.Op.String()
	var operands []string
	for _, arg := range in.Args {
		if offset, relative := arg.(arm64asm.PCRel); relative &&
			(name == "B" || strings.Contains(name, "BZ") || strings.Contains(name, "BNZ")) {
			c.Branches, c.Offset = true, int64(offset)
		}
		if offset, relative := arg.(arm64asm.PCRel); relative && name == "BL" {
			c.Calls, c.Offset = true, int64(offset)
		}
		if arg != nil {
			operands = append(operands, arg.String())
		}
	}
	_, always := in.Args[0].(arm64asm.PCRel)
	c.Stops = name == "RET" || name == "BR" || name == "B" && always
	switch {
	case len(operands) == 0:
	case armAccess.MatchString(name):
		c.armMemory(name, operands)
	case !c.armOperations(name, operands):
		return c, fmt.Errorf("%s, for which there is no rule", name)
	}
	c.armFlow(name, operands)
	return c, nil
}

func armSize(letter byte) int {
	return map[byte]int{'B': 1, 'H': 2, 'S': 4, 'W': 4, 'D': 8, 'X': 8, 'Q': 16}[letter]
}

// armShape returns the bytes in a lane and in the whole vector; 0 for the latter if the operand is one lane.
func armShape(operand string) (lane, vector int) {
	match := armVector.FindStringSubmatch(operand)
	if match == nil {
		return armSize(operand[0]), 0
	}
	lanes, _ := strconv.Atoi(match[1])
	return armSize(match[2][0]), lanes * armSize(match[2][0])
}

func (c *Class) armMemory(name string, operands []string) {
	data := operands[0]
	if strings.HasPrefix(name, "ST") && strings.Contains(name, "X") {
		data = operands[1] // the first is an exclusive store's status
	}
	bytes, vector := armShape(data)
	switch suffix := armAccess.FindStringSubmatch(name)[1]; {
	case suffix == "":
		registers := len(armVector.FindAllString(data, -1))
		if match := armRange.FindStringSubmatch(data); match != nil {
			first, _ := strconv.Atoi(match[1])
			last, _ := strconv.Atoi(match[2])
			registers = (last-first+32)%32 + 1
		}
		if vector > 0 && !strings.HasSuffix(name, "R") {
			bytes = vector
		}
		bytes *= registers
	case suffix == "P":
		bytes *= 2
	case suffix == "PSW":
		bytes = 8
	case suffix != "R":
		bytes = armSize(suffix[len(suffix)-1])
	}
	if strings.HasPrefix(name, "LD") {
		c.Loaded = bytes
	} else {
		c.Stored = bytes
	}
}

func (c *Class) armOperations(name string, operands []string) bool {
	lane, vector := armShape(operands[0])
	perLane := func(fused string) int { return 1 + min(1, len(fused)) }
	integer := map[int]roofline.DType{
		1: roofline.Int8, 2: roofline.Int32, 4: roofline.Int32,
		8: roofline.Int64, 16: roofline.Int64,
	}[lane]
	last := operands[len(operands)-1]
	switch float := armFloat.FindStringSubmatch(name); {
	case float != nil && lane >= 2 && lane <= 8:
		c.FMA = float[1] != ""
		c.count(map[int]roofline.DType{2: roofline.Float16, 4: roofline.Float32, 8: roofline.Float64}[lane],
			vector, perLane(float[1]), "")
	case name[0] == 'F':
		return armFloatMove.MatchString(name)
	case armSpecial.MatchString(name):
		c.count(roofline.Int64, vector, 1, record.Unmatched)
	case armMove.MatchString(name), name == "EOR" && last == operands[1]:
	case vector == 0:
		addsConstant := (strings.HasPrefix(name, "ADD") || strings.HasPrefix(name, "SUB")) &&
			(last[0] == '#' || operands[1] == "SP")
		if match := armScalar.FindStringSubmatch(name); match != nil && !addsConstant {
			c.count(roofline.Int64, 0, perLane(match[1]), record.Scalar)
		}
	case armShuffle.MatchString(name):
		c.count(roofline.Int8, vector, 1, record.Shuffle)
	case armBitwise.MatchString(name):
		c.count(roofline.Int64, vector, 1, record.Logic)
	case armMultiply.MatchString(name):
		c.count(integer, vector, perLane(armMultiply.FindStringSubmatch(name)[1]), record.MultiplyAdd)
	default:
		c.count(integer, vector, 1, record.Logic)
	}
	return true
}
