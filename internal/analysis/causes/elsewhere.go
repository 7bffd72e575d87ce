package causes

import "github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"

// Elsewhere returns how many times as many cycles the estimated causes would take on another core, with other caches.
// The stalls keep the settings that were fitted, and each group keeps the time that was sampled, so the model gives only a ratio.
func (e *Explanation) Elsewhere(from, to *pipeline.Core, caches pipeline.Resizing) (times float64, known bool) {
	if e == nil || e.fit == nil {
		return 0, false
	}
	f, here, there := e.fit, e.fit.scenario, e.fit.scenario
	here.Core, there.Core = from, to
	before, after := f.byGroup(f.model.Estimate(here)), f.byGroup(f.model.Resized(caches).Estimate(there))
	var explained float64
	for g, charged := range f.byGroup(f.cycles) {
		if modelled := before[g].Total(); modelled > 0 {
			explained += charged.Total()
			times += charged.Total() * after[g].Total() / modelled
		}
	}
	if explained == 0 {
		return 0, false
	}
	return times / explained, true
}
