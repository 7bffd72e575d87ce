package topology

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Detect describes the running host. What the operating system does not tell
// comes from cpuid or from typical values, and is marked so.
func Detect() *Host {
	h := detect()
	if len(h.Cores) == 0 {
		h.assumeCores(runtime.NumCPU())
	}
	// cpuid's name comes first because Go's own "cpu:" line has that source.
	h.Model = cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), h.Model, runtime.GOARCH)
	for _, f := range []cpuid.FeatureID{
		cpuid.SSE4, cpuid.AVX, cpuid.AVX2, cpuid.FMA3, cpuid.AVXVNNI, cpuid.AVX512F, cpuid.AVX512BW,
		cpuid.AVX512VNNI, cpuid.AVX512BF16, cpuid.AVX512FP16, cpuid.AMXBF16, cpuid.AMXINT8,
		cpuid.ASIMD, cpuid.ASIMDHP, cpuid.ASIMDDP, cpuid.SVE,
	} {
		if cpuid.CPU.Has(f) {
			h.Features = append(h.Features, strings.ToLower(f.String()))
		}
	}
	h.completeCaches(cpuidCaches())
	return h
}

// assumeCores takes neighbouring CPU numbers for SMT siblings, as Windows and macOS number them.
func (h *Host) assumeCores(cpus int) {
	threads := max(1, cpuid.CPU.ThreadsPerCore)
	for cpu := range cpus {
		if cpu%threads == 0 {
			h.Cores = append(h.Cores, Core{Node: -1})
		}
		core := &h.Cores[len(h.Cores)-1]
		core.CPUs, h.Allowed = append(core.CPUs, cpu), append(h.Allowed, cpu)
	}
	h.Warnings = append(h.Warnings,
		"The layout of the cores is assumed: core classes, packages and cache sharing are unknown.")
}

func cpuidCaches() []Cache {
	sizes := cpuid.CPU.Cache
	var caches []Cache
	for _, c := range []Cache{
		{Level: 1, Kind: Data, Size: int64(sizes.L1D)},
		{Level: 1, Kind: Instruction, Size: int64(sizes.L1I)},
		{Level: 2, Kind: Unified, Size: int64(sizes.L2)},
		{Level: 3, Kind: Unified, Size: int64(sizes.L3)},
	} {
		if c.Size > 0 {
			c.LineSize, c.Confidence = cpuid.CPU.CacheLine, Inferred
			caches = append(caches, c)
		}
	}
	return caches
}
