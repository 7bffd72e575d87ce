package explain

import (
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// trace is the most executions in an iteration of what runs only once for them all.
const trace = 0.05

// isEmptyLoop tells a benchmark whose iteration only counts itself, as when the compiler has deleted a body without effects.
func (r *Report) isEmptyLoop() bool {
	if r.Command != "" {
		return false
	}
	if r.Uncounted {
		if r.nanos() < r.limits.EmptyNanos {
			r.note(MayBeEmpty{})
		}
		return false
	}
	// The loop itself loads b.N, and has one branch and perhaps a jump. b.Loop's work is on the lines of package testing.
	var all, loads, branches, work float64
	for _, in := range r.code {
		all += in.Executed
	}
	if all > r.limits.EmptyInstructions {
		return false
	}
	for _, in := range r.code {
		switch {
		case strings.HasPrefix(in.At.Frames[0].Function, "testing."):
		case in.Ops > 0, in.Stores > 0, in.Control == instr.Call, in.Control == instr.SystemCall, in.Loads > 0 && r.addressMoves(in):
			work += in.Executed
		case in.Control == instr.Branch:
			branches += in.Executed
		case in.Loads > 0:
			loads += in.Executed
		}
	}
	if work > trace || loads > 1+trace || branches > 1+trace {
		return false
	}
	r.note(EmptyLoop{Instructions: all})
	return true
}

// addressMoves tells a load of data, such as a list's next node, from that of b.N.
func (p *program) addressMoves(load *instruction) bool {
	return load.Executed > trace && slices.ContainsFunc(p.code, func(in *instruction) bool {
		return in.Executed > trace && (slices.Contains(in.Writes, load.Address.Base) || slices.Contains(in.Writes, load.Address.Index))
	})
}
