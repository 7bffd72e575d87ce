package causes

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// Finding is a cause of the whole time, and the line that has most of it.
type Finding struct {
	record.Finding
	Blame Blame
	// Local is the share of the time that the cause has in that line's function and in those that it calls. Savable would go with it there.
	Local, Savable float64
}

// Findings returns the causes, the greatest first.
func (e *Explanation) Findings() (findings []Finding) {
	const mostOthers = 2
	for _, share := range split(e.Charges) {
		charges := ofCause(e.Charges, share.Cause)
		lines := byLine(charges)
		isOthers := false
		if isOfInstructions(share.Cause) {
			lines, isOthers = linesOfMost(charges)
		}
		top := lines[0]
		share.Position = top.Position()
		f := record.Finding{
			CauseShare: share, LineShare: min(share.Share, record.Tidy(top.share)),
			Function: evidence.ShortName(top.Frame.Function), Code: Quote(top.Frame).Code, Within: evidence.ShortName(top.Within),
		}
		for _, l := range lines[1:min(len(lines), 1+mostOthers)] {
			if l.share > e.tuned.Naming.Line*share.Share && l.Position() != "" && (l.Own || !top.Own) {
				f.Others = append(f.Others, l.Position())
			}
		}
		if gain := e.gain(share.Cause, charges); gain >= e.tuned.Naming.Gain && !isOthers {
			f.Gain = e.tuned.Gain.OfCause(gain)
		}
		switch {
		case share.Cause.IsMeasured():
			f.Particulars = e.measuredParticulars(share.Cause)
		case share.Cause != record.Unexplained:
			f.Particulars = e.estimatedParticulars(share.Cause, top.charges)
		}
		local, savable := total(slices.DeleteFunc(slices.Clone(charges), func(c Charge) bool { return !c.isNear(top.Blame) }))
		if _, all := total(charges); f.Likely > 0 && all > 0 {
			savable *= (1 - 1/f.Likely) / all
		} else {
			savable = 0
		}
		findings = append(findings, Finding{f, top.Blame, local, savable})
	}
	return findings
}

// isNear tells a charge in the function that has a line, or in one that is called from there.
func (c Charge) isNear(line Blame) bool {
	return slices.ContainsFunc(c.Stack[:min(2, len(c.Stack))], func(l *Location) bool { return l.Function() == line.Location.Function() })
}

// isOfInstructions tells the causes that only the author of the code can remove.
func isOfInstructions(cause record.Cause) bool {
	return slices.Contains([]record.Cause{record.Branches, record.Dependency, record.ExecutionUnit, record.Issue}, cause)
}

// linesOfMost keeps either the user's own instructions or the calls of others' code, whichever
// have more of the time, so that the advice fits the bulk of the cause and not just its greatest line.
func linesOfMost(charges []Charge) (lines []*line, areOthers bool) {
	var own, others []Charge
	for _, c := range charges {
		if c.Stack.Blame().Within == "" {
			own = append(own, c)
		} else {
			others = append(others, c)
		}
	}
	ownShare, _ := total(own)
	if othersShare, savable := total(others); othersShare > ownShare {
		// What is inlined into the user's code is the user's to change.
		return byLine(others), savable < othersShare/10
	}
	return byLine(own), false
}

func (e *Explanation) measuredParticulars(cause record.Cause) record.Particulars {
	shareThat := func(holds func(spent) bool) float64 {
		all := e.account.charged
		return record.Tidy(sum(all, func(s spent) bool { return s.cause == cause && holds(s) }) /
			sum(all, func(s spent) bool { return s.cause == cause }))
	}
	return record.Particulars{
		Contended:    shareThat(func(s spent) bool { return s.stack.FindsLockTaken() }) > e.tuned.Naming.Contended,
		BlockedShare: shareThat(func(s spent) bool { return s.blocked }),
		FaultShare:   shareThat(func(s spent) bool { return s.fault }),
	}
}

// estimatedParticulars speaks of the instruction that has most of a line's charges, and of its loop.
func (e *Explanation) estimatedParticulars(cause record.Cause, charges []Charge) record.Particulars {
	shares := make([]float64, len(e.in.Code))
	for _, c := range charges {
		shares[c.Stack[0].Instruction] += c.Share
	}
	top := floats.MaxIdx(shares)
	in, at, core := &e.fit.own[top], e.in.Code[top].At, e.in.Core
	particulars := record.Particulars{
		Times: record.Tidy(in.Executed), Instruction: in.Mnemonic, Assembly: at.Frames[0].IsAssembly() && !IsCopy(at.Function()),
	}
	loop := e.sumUp(at)
	if loop.trips > 0 {
		particulars.TripCycles = record.Tidy(loop.measured / loop.trips)
		particulars.TripInstructions = record.Tidy(loop.executed / loop.trips)
	}
	switch cause {
	case record.Branches:
		particulars.Rate = record.Tidy(e.Mispredicts(top) / in.Executed)
	case record.MemoryLatency:
		level := floats.MaxIdx(floats.MulTo(make([]float64, len(core.Latency)), core.Latency[:], loop.scattered[:]))
		particulars.Level = pipeline.FarLevels()[level]
		particulars.Rate = record.Tidy((in.ReadMisses.Total() + in.WriteMisses.Total()) / in.Executed)
		particulars.Chased = loop.cycles[pipeline.Miss] > floats.Dot(core.Latency[:], loop.scattered[:])/2
		particulars.Prefetched = in.Group != briefVisits && e.fit.scenario.Settings[in.Group].Memory < e.tuned.Naming.Prefetched
	case record.Bandwidth:
		level := floats.MaxIdx(loop.links[:])
		particulars.Level = pipeline.FarLevels()[level]
		nanos := max(loop.measured, loop.cycles.Total()) * e.in.Nanos / e.in.Cycles
		particulars.GBps = record.Tidy(loop.streamed[level] * pipeline.LineBytes / nanos)
		particulars.UsedShare = record.Tidy(min(1, loop.accessed/(loop.streamed.Total()*pipeline.LineBytes)))
	case record.Dependency:
		particulars.Straddles = e.fit.cycles[top][pipeline.Straddle] > e.fit.cycles[top].Of(cause)/2
		if particulars.Kind = in.Unit; e.fit.cycles[top][pipeline.LoadResult] > e.fit.cycles[top][pipeline.Operation] {
			particulars.Kind = record.Loads
		}
	case record.ExecutionUnit:
		var times float64
		for i, share := range shares { // a compiler may have unrolled the line
			if other := &e.fit.own[i]; share > 0 && other.Mnemonic == in.Mnemonic {
				times += other.Executed
			}
		}
		particulars.Kind, particulars.Times = in.Unit, record.Tidy(times)
	case record.Issue:
		particulars.Kind = loop.scarcest()
	}
	particulars.Limit = record.Tidy(core.PerCycle[particulars.Kind])
	return particulars
}

func (s *regionSums) scarcest() record.Kind {
	kinds := []record.Kind{
		pipeline.Dispatch: record.Width, pipeline.TakenJump: record.Jumps, pipeline.LoadPort: record.Loads,
		pipeline.StorePort: record.Stores, pipeline.Adder: record.Adds,
	}
	if s.ofVectors[pipeline.LoadPort] > s.cycles[pipeline.LoadPort]/2 {
		kinds[pipeline.LoadPort] = record.VectorLoads
	}
	if s.ofVectors[pipeline.StorePort] > s.cycles[pipeline.StorePort]/2 {
		kinds[pipeline.StorePort] = record.VectorStores
	}
	return kinds[floats.MaxIdx(s.cycles[:len(kinds)])]
}

// regionSums is a region's counts in one iteration.
type regionSums struct {
	trips, executed float64
	measured        float64
	// ofVectors is the part of cycles that goes to instructions with vector registers.
	cycles, ofVectors pipeline.Cycles
	// scattered and streamed are lines, and links the cycles that the latter take.
	scattered, streamed, links pipeline.ByLevel
	// accessed is the bytes that instructions use of the lines that are streamed.
	accessed float64
}

func (e *Explanation) sumUp(at *Location) (sums regionSums) {
	if sums.measured = e.fit.measured[at.Region()]; at.Loop > 0 {
		sums.trips = e.fit.own[at.Loop-1].Executed
	}
	// Other instructions than the one that misses use its line too, and the same registers tell those.
	type registers struct{ base, index instr.Register }
	var missing []registers
	bytes := map[registers]float64{}
	region := at.Region()
	for i := range e.fit.own {
		if e.in.Code[i].Region() != region {
			continue
		}
		in := &e.fit.own[i]
		sums.executed += in.Executed
		sums.cycles.Add(&e.fit.cycles[i], 1)
		if in.HasVectors() {
			sums.ofVectors.Add(&e.fit.cycles[i], 1)
		}
		key := registers{in.Address.Base, in.Address.Index}
		bytes[key] += in.Executed * max(float64(in.Loads), float64(in.Stores), in.StringBytes)
		lines := &sums.scattered
		if !e.fit.model.IsScattered(i) {
			lines = &sums.streamed
			links := e.fit.model.LinkCycles(e.in.Core, i)
			floats.Add(sums.links[:], links[:])
			if links.Total() > 0 && !slices.Contains(missing, key) {
				missing = append(missing, key)
			}
		}
		floats.Add(lines[:], in.ReadMisses[:])
		floats.Add(lines[:], in.WriteMisses[:])
	}
	for _, key := range missing {
		sums.accessed += bytes[key]
	}
	return sums
}
