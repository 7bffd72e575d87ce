package placement

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Explained is what a survey says of where a workload's time goes.
type Explained struct {
	// Causes is the greatest first. Those of a part have no evidence.
	Causes   []record.Finding
	Lines    []record.HotLine
	Remedies []record.Remedy
	Sites    []record.AllocationSite
	Listing  []record.ListedLine
	// Scaling is nil unless it was timed on several numbers of CPUs.
	Scaling  *record.Speedups
	Contests []record.Contest
	// Model is nil without one.
	Model *record.Model
	// DeliveredNanos is the time that `go test` would give, and QuietNanos that on a quiet core, or 0.
	DeliveredNanos, QuietNanos float64
	// These are per iteration, and 0 if unknown.
	Instructions, Allocations, AllocatedBytes float64
	Uncounted, OtherPath, Cut, Empty          bool
	// Command is "" for a benchmark.
	Command string
	// Measure is "" unless it is a pprof profile.
	Measure record.Measure

	// Counted is a part as the survey has it.
	Counted record.Part
	numeric bool
}

// IsExplained is false for a workload that no survey gave causes.
func (w *Workload) IsExplained() bool { return len(w.Causes) > 0 }

// ScalingPoints returns none for a workload that was timed on one number of CPUs.
func (w *Workload) ScalingPoints() []record.ScalingPoint {
	return cmp.Or(w.Scaling, &record.Speedups{}).Points
}

func (w *Workload) addSurvey(b *profile.Benchmark) {
	survey := b.Survey
	w.Source = Surveyed
	w.Explained = Explained{
		Causes: survey.Causes, Lines: survey.Lines, Remedies: survey.Remedies, Sites: survey.Sites, Listing: survey.Listing,
		Model: survey.Model, Uncounted: survey.Uncounted, OtherPath: survey.OtherPath,
		Cut: survey.Cut, Empty: survey.Empty, Command: survey.Command, Measure: survey.Measure,
		DeliveredNanos: w.Nanos, QuietNanos: amount(b, string(record.QuietTime)),
		Instructions: amount(b, record.InstructionsUnit),
		Allocations:  amount(b, record.AllocsUnit), AllocatedBytes: amount(b, record.BytesUnit),
		numeric: survey.Numeric || record.IsFloat(w.DType),
	}
	if !survey.Uncounted {
		w.setMix(survey.Instructions)
		w.setWrites(survey.Writes)
		if ram := w.Traffic[roofline.RAM]; ram != nil && survey.Written == nil {
			ram.Writes = &profile.Writes{Share: min(max(survey.WritePercent/100, 0), 1)}
		}
	}
	for i, text := range survey.Notes {
		w.note(SurveyNote{Text: text, isDoubt: i < survey.Doubts})
	}
	switch {
	case survey.OtherPath:
		w.note(OtherPath{})
	case !w.IsExplained() && w.Instructions == 0 && !survey.Uncounted && !survey.Empty:
		w.note(NoCauses{})
	}
	if s := survey.Scaling; s != nil && len(s.Points) > 1 {
		w.Scaling, w.Contests = s, slices.DeleteFunc(slices.Clone(survey.Contests), func(c record.Contest) bool { return len(c.Parties) == 0 })
		w.advise(OfScaling{})
	}
	for i, contest := range w.Contests {
		if i > 0 || w.Scaling.Holder != record.Holder(contest.Kind) {
			w.advise(OfContest{Contest: contest})
		}
	}
	for _, remedy := range w.Remedies {
		w.advise(OfRemedy{Remedy: remedy})
	}
	const mostAdvice, worthAdvice, worthTelling = 3, 0.2, 0.05
	for i, f := range w.Causes {
		// What is not explained gives nothing to do, so the cause after it is told sooner.
		isFirstKnown := i == 1 && w.Causes[0].Cause == record.Unexplained && f.Share >= worthTelling
		if f.Cause == record.Contention && len(w.Contests) > 0 { // which have told it better
			continue
		}
		if i == 0 || i < mostAdvice && f.Share >= worthAdvice || isFirstKnown {
			w.advise(OfCause{Finding: f})
		}
	}
}

func (w *Workload) setMix(mix record.Instructions) { w.Mix, w.kind = &mix, cmp.Or(mix.Kind, w.kind) }

func (w *Workload) setWrites(counted record.Writes) {
	for level, written := range counted.Written {
		if link := w.Traffic[level]; link != nil && link.Bytes > 0 && written >= 0 {
			link.Writes = &profile.Writes{Share: min(1, written/link.Bytes), OutOfPlace: counted.Unread[level] > nearlyAll*written}
		}
	}
}

// addParts shares out w's time, which must be settled.
func (w *Workload) addParts(survey *record.Survey) {
	for _, counted := range survey.Parts {
		w.Parts = append(w.Parts, w.part(counted))
	}
}

func (w *Workload) part(counted record.Part) *Workload {
	part, share := newWorkload(counted.Name, Surveyed, w.Threads), min(max(counted.TimeShare, 0), 1)
	part.DType, part.Position = cmp.Or(record.MainDType(counted.Ops), w.DType), counted.Position
	part.TimeShare, part.Nanos, part.Quiet = &share, w.Nanos*share, w.Quiet
	part.Explained = Explained{
		Instructions: counted.Executed,
		Uncounted:    w.Uncounted,
		OtherPath:    w.OtherPath,
		Cut:          w.Cut,
		Counted:      counted,
		numeric:      counted.Numeric,
	}
	for _, cause := range counted.Causes {
		part.Causes = append(part.Causes, record.Finding{CauseShare: cause})
	}
	if ops := counted.Ops[part.DType]; record.IsAmount(ops) {
		part.Ops = ops
	}
	if record.IsAmount(part.Nanos) {
		part.GOPs = part.Ops / part.Nanos
	}
	for _, level := range record.Levels() {
		if bytes, found := counted.Bytes[level]; found {
			part.setTraffic(level, bytes)
		}
	}
	if !w.Uncounted {
		part.setMix(counted.Instructions)
		part.setWrites(counted.Writes)
	}
	if w.Cut { // only the ratios of its counts hold for the whole run
		part.Ops, part.GOPs, part.Instructions = 0, 0, 0
		for _, link := range part.Traffic {
			link.Bytes = 0
		}
	}
	return part
}

// mayHaveRoof is false for a part that is no numeric loop: its time rests on a few samples, and those skid.
func (w *Workload) mayHaveRoof() bool {
	if w.TimeShare != nil {
		return !w.OtherPath && w.GOPs > 0 && w.suitsRoofline()
	}
	core := w.Traffic[roofline.L1] // a copy has bytes and no operations
	return !w.OtherPath && !w.Empty && (w.GOPs > 0 || core != nil && core.Bytes > 0)
}

// suitsRoofline is false where a survey shows that arithmetic and bandwidth are beside the point.
func (w *Workload) suitsRoofline() bool {
	switch {
	case !w.IsExplained():
		return w.Instructions == 0 || w.numeric
	case w.Causes[0].Cause.IsMeasured():
		return false
	}
	return w.Uncounted || w.numeric || w.leadsWith(record.Bandwidth) || w.Ceiling != nil && w.Ceiling.Unit != ""
}

func (w *Workload) leadsWith(cause record.Cause) bool {
	return w.IsExplained() && w.Causes[0].Cause == cause
}

func (w *Workload) savedBy(gain record.Gain) float64 { return w.Nanos * (1 - 1/max(1, gain.Likely)) }

// Saveable returns the time of an iteration that a remedy or removing a cause would save, or else reaching the roof.
func (w *Workload) Saveable() (nanos float64) {
	for _, f := range w.Causes {
		nanos = max(nanos, w.savedBy(f.Gain))
	}
	for _, remedy := range w.Remedies {
		nanos = max(nanos, w.savedBy(remedy.Gain))
	}
	if nanos == 0 && w.Roof != nil && w.suitsRoofline() {
		return w.Roof.Saveable
	}
	return nanos
}
