package profile

import (
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Warning is something that distorts a figure, or keeps one out.
type Warning interface{ isWarning() }

type warning struct{}

func (warning) isWarning() {}

// Some is the cases that a warning is about.
type Some struct {
	warning
	Names []record.Name
	All   bool // they are all of the profile's, and more than one
}

// Cases returns those that a warning which embeds s is about.
func (s Some) Cases() Some { return s }

// The warnings about the input.
type (
	// InputProblem is a failure, a damaged line or cut-off output, in the reader's words.
	InputProblem struct {
		warning
		Text string
	}
	// Recorded is a warning that the input holds as a sentence.
	Recorded struct {
		warning
		Text string
	}
	// Partial is a run that did not finish. Completed is 0 if that is unknown.
	Partial struct {
		warning
		Completed, Planned int
	}
	// RepeatedRun is an input whose run another one holds too.
	RepeatedRun struct {
		warning
		Source string
	}
	// OtherHostLeftOut is an input whose incidental run is of another host than the profile's.
	OtherHostLeftOut struct {
		warning
		Source string
	}
	// SamplesLeftOut is a benchmark that has a figure, but did not run every time.
	SamplesLeftOut struct {
		warning
		record.Skip
	}
	// FactsMissing is cases without their "# ridgeline" lines.
	FactsMissing struct{ Some }
	// NotPooled is cases that were measured in several ways.
	NotPooled struct{ Some }
)

// The warnings about figures.
type (
	// Unpinned is cases whose workers could move between cores.
	Unpinned struct{ Some }
	// NoInterval is cases with too few samples for one.
	NoInterval struct{ Some }
	// WideSpread is cases whose interquartile range is over [SpreadLimit] of their median.
	WideSpread struct{ Some }
	// NeverQuiet is cases of the roof that had too few quiet chunks for a figure.
	NeverQuiet struct{ Some }
	// PartlyL2 is L3 cases whose working set is under twice L2.
	PartlyL2 struct{ Some }
	// ReadsFaster is cases that clearly beat their level's Memory case.
	ReadsFaster struct {
		Some
		AreRoofs bool
	}
	// SmallPages says that the host granted no huge pages.
	SmallPages struct{ warning }
	// Decline is a fall in throughput from the first rounds to the last.
	Decline struct {
		warning
		Share float64
	}
	// SizeDiffers is a cache that does not measure as it is declared.
	SizeDiffers struct {
		warning
		Level Level
	}
	// HiddenSiblings is pairs of CPUs that behave like one core.
	HiddenSiblings struct {
		warning
		Pairs [][2]int
	}
	// LatencyAlike is a level that is hardly slower than the one before.
	LatencyAlike struct {
		warning
		Nearer, Farther *Case
	}
	// ReadsInverted is a level that reads faster than the one before.
	ReadsInverted struct {
		warning
		Nearer, Farther *Case
	}
)

// The warnings about gaps.
type (
	// NoFigure is the benchmarks that were skipped for one reason.
	NoFigure struct {
		warning
		Benchmarks []string
		Reason     string
	}
	// NoResults is what every host has, and the run never planned.
	NoResults struct {
		warning
		Families []record.Family
		Policies []roofline.Policy
	}
	// Filtered is a run that measured only what matches a pattern.
	Filtered struct {
		warning
		Pattern string
	}
	// OnlyControls says that the suite's figures are a few control cases.
	OnlyControls struct{ warning }
	// NoRoofline says that no policy has both a peak and a bandwidth.
	NoRoofline struct{ warning }
)
