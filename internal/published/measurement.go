package published

import (
	"cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Measurement is one of the suite's cases.
type Measurement struct {
	Benchmark string // its name, without "Benchmark" and -N
	Unit      string
	Summary
	// PerCycle is in bytes or operations per cycle, or in cycles per load. It is
	// nil where the clock does not apply or was not measured.
	PerCycle *Summary
	// Traffic is the GB/s beside a chase of the Loaded family, and nil elsewhere.
	Traffic *Summary
	// Setup is nil if the text has lost its host facts.
	Setup *Setup

	// Quiet is nil if there were too few quiet chunks, or QuietShares is empty.
	Quiet *Quiet
	// QuietShares holds each sample's share of quiet chunks. It is empty where
	// workers share a cache, RAM or a core, and for a run without the probe.
	QuietShares []float64
}

// Setup is how a case was measured. Sizes and work are those of its first worker.
type Setup struct {
	Kernel  string `json:"implementation_name"`
	PlainGo bool   `json:"plain_go"` // and so no roof
	Workers int    `json:"participant_count"`
	CPUs    []int  `json:"cpus"`
	Pinned  bool   `json:"affinity_pinned"`
	Timer   string `json:"timer_name"`

	WorkingSet      int64 `json:"working_set_bytes,omitempty"`
	TotalWorkingSet int64 `json:"total_working_set_bytes,omitempty"` // of all workers
	CacheShare      int64 `json:"cache_share_bytes,omitempty"`
	PartlyL2        bool  `json:"partly_l2,omitempty"`
	Window          int64 `json:"window_bytes,omitempty"` // within which a chase stays at a time
	PageSize        int64 `json:"page_size_bytes,omitempty"`
	HugePages       bool  `json:"huge_pages"`

	// WorkPerPass is in useful bytes, operations or loads, as the unit is.
	WorkPerPass int64 `json:"work_per_pass"`
	DotLength   int   `json:"dot_product_length,omitempty"`
}

func publishCase(c *profile.Case) *Measurement {
	m := &Measurement{Benchmark: c.Name.String(), Unit: string(c.Name.Unit()), Summary: SummaryOf(c.Summary)}
	m.Quiet, m.QuietShares = publishQuiet(c), c.QuietShares
	switch {
	case c.Second == nil:
	case c.Name.Family.Row().Beside != "":
		m.Traffic = new(SummaryOf(*c.Second))
	default:
		m.PerCycle = new(SummaryOf(*c.Second))
	}
	if s := c.Setup; s != nil {
		m.Setup = &Setup{
			Kernel: s.Kernel, PlainGo: s.Portable, Workers: s.Workers(),
			CPUs: append([]int{}, s.CPUs...), Pinned: s.Pinned, Timer: s.Timer,
			WorkingSet: s.WorkingSet, TotalWorkingSet: s.TotalSet, CacheShare: s.CacheShare, PartlyL2: s.PartlyL2,
			PageSize: s.PageSize, HugePages: s.HugePages, WorkPerPass: s.WorkPerPass, DotLength: s.DotLength,
			Window: s.Window,
		}
	}
	return m
}

// restore is the inverse of publishCase.
func (m *Measurement) restore() *profile.Case {
	name, _ := record.ParseName(m.Benchmark) // UnmarshalJSON has refused an unknown one
	var setup *profile.Setup
	if s := m.Setup; s != nil {
		setup = &profile.Setup{Timer: s.Timer, Case: record.Case{
			Benchmark: m.Benchmark, Kernel: s.Kernel, Portable: s.PlainGo, CPUs: s.CPUs, Pinned: s.Pinned,
			WorkingSet: s.WorkingSet, TotalSet: s.TotalWorkingSet, CacheShare: s.CacheShare, PartlyL2: s.PartlyL2,
			PageSize: s.PageSize, HugePages: s.HugePages, WorkPerPass: s.WorkPerPass, DotLength: s.DotLength,
			Window: s.Window,
		}}
	}
	quiet := cmp.Or(m.Quiet, &Quiet{})
	return profile.NewCase(name, setup, profile.Series{
		Main: m.Samples, Second: cmp.Or(m.PerCycle, m.Traffic, &Summary{}).Samples,
		Quiet: quiet.Samples, QuietPerCycle: cmp.Or(quiet.PerCycle, &Summary{}).Samples, QuietShares: m.QuietShares,
	})
}
