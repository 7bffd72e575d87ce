package compare

import (
	"regexp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

var (
	ofTime         = regexp.MustCompile(`(?i)(^|-)(ns|us|µs|ms|sec|cycles)(/|$)|/(s|sec|cycle)$|FLOPS$`)
	lowerIsBetter  = regexp.MustCompile(`^((\S+-)?(ns|us|µs|ms|sec|cycles)(/\S+)?|B/op|allocs/op)$`)
	higherIsBetter = regexp.MustCompile(`(?i)^([kMGT]?i?(B|OP|OPS|FLOPS?)/(s|sec|cycle)|[kMGT]?FLOPS|GHz)$`)
)

// directionOf knows only units that can mean one thing: a rate of errors is no better for being higher.
func directionOf(unit string) record.Direction {
	switch own := record.Unit(unit).Delivered().Facts().Better; {
	case own != "":
		return own
	case unit == record.IPCUnit, unit == record.TopDownUnits()[0]:
		return record.Higher
	case lowerIsBetter.MatchString(unit), unit == record.InstructionsUnit, describesWork(unit):
		return record.Lower
	case higherIsBetter.MatchString(unit):
		return record.Higher
	}
	return ""
}

// describesWork tells the units that say what a benchmark does and how, and not what that costs.
// They are judged only when they are asked for.
func describesWork(unit string) bool {
	return unit == record.FootprintUnit || unit == record.OutOfPlaceUnit || slices.Contains(record.CounterUnits(), unit) ||
		slices.ContainsFunc(record.Levels(), func(level roofline.Level) bool {
			return level.Unit() == unit || record.WrittenUnit(level) == unit
		}) ||
		slices.ContainsFunc(record.AllDTypes(), func(dtype roofline.DType) bool { return dtype.Unit() == unit })
}
