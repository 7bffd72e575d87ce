package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// callees returns the entries of the user's functions that a call of the user's went to.
func (p *program) callees(in *instruction) (entries []*instruction) {
	for _, edge := range in.Taken {
		if in.Control == instr.Call && edge.To != pipeline.Nowhere && in.At.Frames[0].Own {
			if entry := p.code[edge.To]; entry.At.Frames[len(entry.At.Frames)-1].Own && !entry.At.Frames[0].IsAssembly() {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// markOverhead marks the user's bounds checks, and what it takes to call those of their functions that do little.
func (p *program) markOverhead() {
	executed := map[string]float64{}
	for _, in := range p.code {
		executed[in.Function()] += in.Executed
	}
	framed := map[causes.Region]bool{}
	for i, in := range p.code {
		if in.checksBounds = in.checksBounds && in.At.Frames[0].Own; in.checksBounds {
			in.Overhead = true
			if i > 0 && slices.Equal(p.code[i-1].Writes, []instr.Register{instr.Flags}) {
				p.code[i-1].Overhead = true
			}
		}
		callees := p.callees(in)
		if len(callees) == 1 && callees[0].Function() != in.Function() &&
			executed[callees[0].Function()] < p.limits.SmallFunction*callees[0].Executed {
			in.Overhead, framed[callees[0].Region()] = true, true
			// No register outlives a call, so a loop around one keeps its values on the stack.
			framed[in.Region()] = framed[in.Region()] || in.loop > 0
		}
	}
	for _, in := range p.code {
		usesStack := in.Address.Base == instr.StackPointer || slices.Contains(in.Reads, instr.StackPointer)
		isMove := in.Unit == "" && in.Loads+in.Stores == 0 && in.Control == instr.Straight
		if framed[in.Region()] &&
			(usesStack && in.Unit != record.FloatAdds || isMove && in.loop > 0 || in.Control == instr.Return) {
			in.Overhead = true
		}
	}
}

// mostDecisions is how many of each kind a function or a finding keeps.
const mostDecisions = 8

// decisionsIn returns the copies, the bounds checks and the calls among some instructions, the most frequent first.
func (p *program) decisionsIn(code []*instruction) []record.Decision {
	var copies, checks, calls []record.Decision
	for _, in := range code {
		d := record.Decision{Position: in.At.Frames[0].Position(), Times: in.Executed}
		if in.copies {
			d.Kind = record.LargeCopy
			copies = addDecision(copies, d)
		}
		if in.checksBounds {
			d.Kind = record.BoundsCheck
			checks = addDecision(checks, d)
		}
		for _, entry := range p.callees(in) {
			declared := entry.At.Frames[len(entry.At.Frames)-1]
			d.Kind, d.Subject = record.NotInlined, evidence.ShortName(declared.Function)
			if d.Reason = p.whyNotInlined(declared); !in.Calls {
				d.Reason, d.Times = record.CalledIndirectly, min(in.Executed, entry.Executed)
			}
			calls = addDecision(calls, d)
		}
	}
	return slices.Concat(mostFrequent(copies), mostFrequent(checks), mostFrequent(calls))
}

func addDecision(all []record.Decision, d record.Decision) []record.Decision {
	i := slices.IndexFunc(all,
		func(other record.Decision) bool { return other.Position == d.Position && other.Subject == d.Subject })
	if i < 0 {
		return append(all, d)
	}
	all[i].Times += d.Times
	return all
}

func mostFrequent(all []record.Decision) []record.Decision {
	const rare = 0.02 // beside the most frequent
	slices.SortStableFunc(all, func(a, b record.Decision) int { return cmp.Compare(b.Times, a.Times) })
	for i := range all {
		if all[i].Times = record.Tidy(all[i].Times); i == mostDecisions || all[i].Times <= rare*all[0].Times {
			return all[:i]
		}
	}
	return all
}

func (p *program) remarksOn(line causes.Frame, kind record.DecisionKind) []evidence.Remark {
	return slices.DeleteFunc(slices.Clone(p.remarks[line]), func(r evidence.Remark) bool { return r.Kind != kind })
}

func (p *program) whyNotInlined(declared causes.Frame) string {
	if found := p.remarksOn(declared, record.NotInlined); len(found) > 0 {
		return found[0].Reason
	}
	return ""
}

// escapesAt returns what some lines put on the heap.
func (p *program) escapesAt(blames ...causes.Blame) (all []record.Decision) {
	for _, blame := range blames {
		for _, escape := range p.remarksOn(blame.Frame, record.Escape) {
			// Where its function was inlined, the caller is the reason.
			for _, outer := range blame.Frames[slices.Index(blame.Frames, blame.Frame)+1:] {
				for _, same := range p.remarksOn(outer, record.Escape) {
					if same.Subject == escape.Subject {
						escape = same
					}
				}
			}
			// The compiler says the same of a panic's message, which is never made.
			if len(all) < mostDecisions && !strings.HasPrefix(escape.Reason, "panic(") {
				all = addDecision(all, record.Decision{
					Kind: record.Escape, Position: blame.Position(), Subject: escape.Subject, Reason: escape.Reason,
				})
			}
		}
	}
	return all
}
