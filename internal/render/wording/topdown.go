package wording

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// Bottleneck returns one sentence, or "" for nil.
func Bottleneck(b *topdown.Bottleneck) string {
	if b == nil {
		return ""
	}
	where, what := "", string(b.Category.Name)
	if b.Scope != "" && b.Scope[0] != ':' {
		where = " on " + b.Scope
	}
	switch b.Category.Name {
	case topdown.Retiring:
		return fmt.Sprintf("The bottleneck%s is the work itself: %.0f%% of slots retire, "+
			"so only fewer or wider instructions will help.", where, b.Category.Percent)
	case topdown.Frontend, topdown.Backend:
		what = "the " + what
	}
	return fmt.Sprintf("The bottleneck%s is %s, with %.0f%% of slots: %s.", where,
		what, b.Category.Percent, lostTo(b.Cause))
}

func lostTo(cause topdown.Use) string {
	switch cause {
	case topdown.Frontend:
		return "instructions are not supplied fast enough"
	case topdown.FetchLatency:
		return "fetching instructions stalls on misses and taken branches"
	case topdown.FetchBandwidth:
		return "instructions are decoded too slowly"
	case topdown.Backend:
		return "instructions wait for memory or for execution units"
	case topdown.MemoryStalls:
		return "instructions mostly wait for memory"
	case topdown.CoreStalls:
		return "instructions mostly wait for each other or for execution units"
	case topdown.BadSpeculation:
		return "work is thrown away after wrong guesses"
	case topdown.Mispredicts:
		return "branches are mispredicted"
	case topdown.Restarts:
		return "the pipeline keeps restarting"
	}
	return string(cause)
}
