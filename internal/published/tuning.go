package published

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// UsableCache returns the bytes of a cache level that one core was measured to have the use of, and
// never more than the host declares. On a shared machine that can be far less than the declared size.
//
// It returns 0 and false for RAM, for a level that the sweep did not show,
// and for a profile without the sweep, such as that of a quick run.
func (p *Profile) UsableCache(level roofline.Level) (bytes int64, known bool) {
	i := slices.IndexFunc(p.Levels, func(l MeasuredLevel) bool { return l.Level == level && l.Measured != nil })
	if i < 0 {
		return 0, false
	}
	bytes = *p.Levels[i].Measured
	if declared := p.Levels[i].Declared; declared != nil {
		bytes = min(bytes, *declared)
	}
	return bytes, true
}

// SaturatingWorkers returns the fewest workers, each on a core of its own, that read RAM at nine tenths of the best rate
// that was measured. Where the rate still rises with the last of the cores, that is all of them.
//
// It returns 0 and false if the profile has no Scaling results at RAM.
func (p *Profile) SaturatingWorkers() (workers int, known bool) {
	memory := p.Memory[roofline.RAM][roofline.Physical]
	if memory == nil || len(memory.ReadScaling) == 0 {
		return 0, false
	}
	enough, _ := profile.Saturation(convert(memory.ReadScaling, (*Measurement).restore))
	return enough.Name.Workers, true
}

// Roof returns the GOP/s that a policy's workers can reach in a dtype, if they do that many operations
// for each byte that they read from a level. It is the roof that the host delivered, and not the quiet one.
//
// It returns 0 and false if the profile lacks that peak or that level's read bandwidth, or if the intensity is not
// positive.
func (p *Profile) Roof(dtype roofline.DType, policy roofline.Policy, level roofline.Level,
	opsPerByte float64) (gops float64, known bool) {
	ridge, found := p.Roofline[dtype][policy][level]
	if !found || !(opsPerByte > 0) {
		return 0, false
	}
	return min(ridge.GOPs, opsPerByte*ridge.ReadGBps), true
}
