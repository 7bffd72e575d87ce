package compare

import (
	"regexp"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

var (
	lowerIsBetter  = regexp.MustCompile(`^((\S+-)?(ns|us|µs|ms|sec|cycles)(/\S+)?|B/op|allocs/op)$`)
	higherIsBetter = regexp.MustCompile(`(?i)^([kMGT]?i?(B|OP|OPS|FLOPS?)/(s|sec|cycle)|[kMGT]?FLOPS|GHz)$`)
)

// directionOf knows only units that can mean one thing: a rate of errors is no better for being higher.
func directionOf(unit string) record.Direction {
	switch own := record.Unit(unit).Delivered().Facts().Better; {
	case own != "":
		return own
	case lowerIsBetter.MatchString(unit):
		return record.Lower
	case higherIsBetter.MatchString(unit):
		return record.Higher
	}
	return ""
}
