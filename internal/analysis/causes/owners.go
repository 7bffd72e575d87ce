package causes

import "github.com/ridgeline-go/ridgeline/internal/record"

// Owner is a function, with the time that is spent in it and in the code of others that it calls.
type Owner struct {
	Causes []record.CauseShare
	Lines  []OwnedLine
	Share  float64
}

// OwnedLine is a line's part of that.
type OwnedLine struct {
	Blame
	Share float64
}

// Owners returns those whose machine code holds the lines that are blamed.
func (e *Explanation) Owners() map[string]Owner {
	charges := map[string][]Charge{}
	for _, c := range e.Charges {
		function := c.Stack.Blame().Location.Function()
		charges[function] = append(charges[function], c)
	}
	owners := map[string]Owner{}
	for function, own := range charges {
		o := Owner{Causes: split(own)}
		for _, l := range byLine(own) {
			o.Lines, o.Share = append(o.Lines, OwnedLine{l.Blame, l.share}), o.Share+l.share
		}
		owners[function] = o
	}
	return owners
}

// Samples returns how many the shares rest on.
func (e *Explanation) Samples() int { return int(e.in.CPU / max(1, e.account.perSample)) }

// WithCallers gives instructions the callers with which their functions were sampled, if e is not nil.
// The Share of a piece is its part of the instruction's executions.
func (e *Explanation) WithCallers(code []Instruction) (pieces []Charge) {
	callers := map[string][]spent{}
	for i := 0; e != nil && i < len(e.account.sampled); i++ {
		s := e.account.sampled[i]
		// A function that only calls others is seldom sampled itself.
		for depth, at := range s.stack {
			callers[at.Function()] = append(callers[at.Function()], spent{stack: s.stack[depth:], nanos: s.nanos})
		}
	}
	var functions []string
	own := map[string][]Charge{}
	for i := range code {
		function := code[i].Function()
		if own[function] == nil {
			functions = append(functions, function)
		}
		own[function] = append(own[function], Charge{Stack: Stack{code[i].At}, Share: code[i].Executed})
	}
	for _, function := range functions {
		pieces = append(pieces, withCallers(own[function], callers[function])...)
	}
	return pieces
}
