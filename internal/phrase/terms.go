package phrase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Limit says in a few words what a case that is drawn on a roofline does.
func Limit(n record.Name) string {
	if bits := n.Kind.VectorBits(); bits > 0 {
		return fmt.Sprintf("%d-bit SIMD, no FMA", bits)
	}
	switch n.Kind {
	case record.ScalarChain:
		return "one chain of adds"
	case record.Scalar:
		return "scalar arithmetic"
	case record.FMAAdd:
		return "FMA mixed with adds"
	case record.Logic:
		return "vector logic"
	case record.Shuffle:
		return "byte shuffles"
	}
	switch n.Pattern {
	case record.Random:
		return "random lines"
	case record.Strided:
		return "strided lines"
	case record.UnitStride:
		return "unit stride"
	case record.Prefetch:
		return "prefetched"
	case record.Streams:
		return "four streams"
	case record.Remote:
		return "remote node"
	}
	return "SIMD multiply-add"
}

// OnCores starts a sentence about a policy's figure.
func OnCores(policy roofline.Policy) string {
	switch policy {
	case roofline.Single:
		return "On one core"
	case roofline.Physical:
		return "On all cores"
	case roofline.Logical:
		return "On all threads"
	}
	return "On one core of " + string(policy)
}

// Basis says how a cause's share is known.
func Basis(cause record.Cause) string {
	switch {
	case cause == record.Unexplained:
		return ""
	case cause.IsMeasured():
		return "measured"
	}
	return "estimated"
}

// Causes lists the greater ones in a few words.
func Causes(findings []record.Finding) string {
	const most, least = 3, 0.1
	var words []string
	for i, f := range findings {
		if i == 0 || i < most && f.Share >= least {
			words = append(words, fmt.Sprintf("%s %s", f.Cause, WholePercent(f.Share)))
		}
	}
	return strings.Join(words, ", ")
}

// Decisions words the first few of each kind.
func Decisions(decisions []record.Decision) (sentences []string) {
	const most = 2
	var checks []string
	told := map[record.DecisionKind]int{}
	samePlace := func(a, b record.Decision) bool {
		return a.Kind == b.Kind && a.Position == b.Position && a.Reason == b.Reason
	}
	for _, d := range slices.CompactFunc(slices.Clone(decisions), samePlace) {
		switch told[d.Kind]++; {
		case d.Kind == record.BoundsCheck:
			checks = append(checks, d.Position)
		case told[d.Kind] <= most:
			sentences = append(sentences, Decision(d))
		}
	}
	if len(checks) > 0 {
		sentences = append(sentences, fmt.Sprintf("Bounds are checked at %s.", strings.Join(checks, ", ")))
	}
	return sentences
}

// Decision words one of the compiler's.
func Decision(d record.Decision) string {
	reason := ""
	if d.Reason != "" {
		reason = ": " + d.Reason
	}
	switch d.Kind {
	case record.Escape:
		return fmt.Sprintf("The compiler puts %s at %s on the heap%s.",
			d.Subject, d.Position, strings.Replace(reason, ":", ", because of", 1))
	case record.LargeCopy:
		return fmt.Sprintf("A large value is copied at %s.", d.Position)
	case record.NotInlined:
		return fmt.Sprintf("The call of %s at %s is not inlined%s.", d.Subject, d.Position, reason)
	}
	return fmt.Sprintf("Bounds are checked at %s.", d.Position)
}

// Gain writes how many times as fast something would be.
func Gain(g record.Gain) string {
	if g.Likely == 0 {
		return None
	}
	return strings.TrimPrefix(GainRange(g, "–"), about) + "×"
}

const about = "about "

// GainRange writes its two ends, with a word between them.
func GainRange(g record.Gain, to string) string {
	if g.High == 0 { // from the first release
		return about + Rounded(g.Likely, 2)
	}
	return Factor(g.Low) + to + Factor(g.High)
}

// Holder names what keeps a workload from scaling, in a few words. It is "" for one that is not known.
func Holder(h record.Holder) string {
	return map[record.Holder]string{
		record.HeldByLock: "a lock", record.HeldByWord: "a shared word", record.HeldByLine: "a shared line",
		record.HeldByShards: "shards that move between CPUs", record.HeldByGC: "allocation and the collector",
		record.HeldBySerial: "serial work", record.HeldByUnequal: "unequal shares of work", record.HeldByWaits: "waiting",
		record.HeldByRAM: "the bandwidth of RAM",
	}[h]
}

// Speedup writes one with the digits that its rounds bear out.
func Speedup(times float64) string { return Significant(times, 2) }

// Contested names the kind of a contest.
func Contested(c record.Contest) string {
	if c.IsChannel {
		return "a channel"
	}
	return Holder(record.Holder(c.Kind))
}

// Whole names what a workload's shares are of.
func Whole(measure record.Measure) string {
	if measure.IsOfHeap() {
		return "bytes"
	}
	return "time"
}

// ModelError says how near the model came by itself, or returns "" for none.
func ModelError(m *record.Model) string {
	if m == nil {
		return ""
	}
	return "The estimated shares come from a model of the core. Its shares are then scaled to the measured times. Before that, it predicted " +
		WholePercent(1+m.Error) + " of the measured time. The further that is from 100%, the rougher they are. " +
		"The measured shares and the lines' times do not depend on the model."
}
