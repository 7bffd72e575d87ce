package causes

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// gain returns how many times as fast the workload would be without a cause, which has those charges.
func (e *Explanation) gain(cause record.Cause, charges []Charge) float64 {
	_, savable := total(charges)
	nanos := savable * e.account.total
	if cause == record.Allocation {
		nanos = 0
		for _, s := range e.account.charged {
			nanos += s.savable(cause, e.tuned.Gain)
		}
	}
	if cause == record.System || cause == record.Contention {
		nanos *= 1 - e.tuned.Gain.Replacement
	}
	if nanos > 0 {
		nanos += max(0, min(e.aftermathOf(cause, charges)*e.account.total, e.tuned.Gain.Aftermath*(e.account.waitedFor-nanos)))
	}
	return e.account.gainWithout(nanos)
}

// savings returns, for each cause, the share of the time that its gain takes away over that of its savable charges.
func (e *Explanation) savings() map[record.Cause]float64 {
	ratios := map[record.Cause]float64{}
	for _, cause := range record.Causes() {
		charges := ofCause(e.Charges, cause)
		if _, savable := total(charges); savable > 0 {
			ratios[cause] = max(0, 1-1/e.gain(cause, charges)) / savable
		}
	}
	return ratios
}

// aftermathOf returns the unexplained share that would go with a cause. The model's core is warm. After a mispredict,
// the runtime or the kernel, a real one must fetch its code again, and has lost some of its caches and predictions.
// So what the model lacks in the code around them is theirs, as far as they have the time there.
func (e *Explanation) aftermathOf(cause record.Cause, charges []Charge) (share float64) {
	if e.fit == nil || cause != record.Branches && !cause.IsMeasured() {
		return 0
	}
	weights := make([]float64, len(e.fit.groups))
	if cause == record.Branches {
		for i, charged := range e.fit.byGroup(e.fit.cycles) {
			if measured := e.fit.groups[i].measured; measured > 0 {
				weights[i] = charged.Of(cause) / measured
			}
		}
	} else {
		weights[briefVisits], _ = total(charges)
	}
	for _, c := range ofCause(e.Charges, record.Unexplained) {
		isSavedAlready := cause == record.Allocation && c.Stack.goesWithAllocation(e.tuned.Gain) > 0
		if at := c.Stack[0].Instruction; at != pipeline.Nowhere && !isSavedAlready {
			share += c.Share * weights[e.fit.own[at].Group]
		}
	}
	return share
}
