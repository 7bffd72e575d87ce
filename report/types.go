package report

import (
	"github.com/ridgeline-go/ridgeline/internal/published"
)

// SchemaVersion is the version of the JSON form of a Profile.
const SchemaVersion = published.SchemaVersion

// The profile, and what it holds of the host. Their fields and methods are described where they are defined.
type (
	// Profile is what one host delivers, and what else its files hold.
	Profile = published.Profile
	// Metadata says what measured, where and how.
	Metadata = published.Metadata
	// Diagnostics says how far the input can be trusted.
	Diagnostics = published.Diagnostics
	// Memory is one level under one policy.
	Memory = published.Memory
	// Ridge is where one level's read bandwidth meets one dtype's peak.
	Ridge = published.Ridge
	// MeasuredLevel is a plateau of the latency sweep, beside the cache that the host declares.
	MeasuredLevel = published.MeasuredLevel
	// Skip says why a benchmark has no figure.
	Skip = published.Skip
	// Benchmark is a result that is not the suite's.
	Benchmark = published.Benchmark
	// Assumption holds facts that the user gave for a benchmark that does not report them.
	Assumption = published.Assumption
	// Metric is a Benchmark's samples in one unit.
	Metric = published.Metric
	// Measurement is one of the suite's cases.
	Measurement = published.Measurement
	// Setup is how a case was measured.
	Setup = published.Setup
	// Quiet is a measurement in the chunks in which its cores ran no other thread: what they can do, where the measurement itself is what the host delivered.
	Quiet = published.Quiet
	// Summary is a set of samples and their statistics, which are benchstat's.
	Summary = published.Summary
	// Interval is a confidence interval.
	Interval = published.Interval
	// Topology counts the machine's online CPUs.
	Topology = published.Topology
	// CoreClass counts the cores of one class.
	CoreClass = published.CoreClass
	// Cache stands for all the instances that are alike.
	Cache = published.Cache
	// Usable is the measuring process's part of the machine.
	Usable = published.Usable
)

// The user's code under the roof. Their fields and methods are described where they are defined.
type (
	// Source says how a workload's work is known.
	Source = published.Source
	// Bound says which part of the roof is the lower.
	Bound = published.Bound
	// Workload is a benchmark, or a part of one, under the roof.
	Workload = published.Workload
	// Link is a workload's traffic between one level and the next towards the core.
	Link = published.Link
	// Ceiling is a limit above a workload.
	Ceiling = published.Ceiling
	// ByteRate is a benchmark that calls SetBytes and says nothing of its operations.
	ByteRate = published.ByteRate
	// Cause is one thing that a workload's time is spent on.
	Cause = published.Cause
	// Line is one of the user's, with its share of the time.
	Line = published.Line
	// AllocationSite is a [Line] with what it allocates in an iteration, itself or in others' code.
	AllocationSite = published.AllocationSite
	// Remedy is a change to the code.
	Remedy = published.Remedy
	// ScalingPoint is an iteration's time on some CPUs, and how many times as fast that is as on one.
	ScalingPoint = published.ScalingPoint
	// Sharing is something that threads fight over, at a cost.
	Sharing = published.Sharing
	// Use is a line's part in some [Sharing].
	Use = published.Use
)

// Models, and estimates for other hosts. Their fields and methods are described where they are defined.
type (
	// Model is a trace of ONNX Runtime.
	Model = published.Model
	// Operator is a model's nodes of one kind.
	Operator = published.Operator
	// NodeSum adds up some nodes' medians, each as often as it is called in a run.
	NodeSum = published.NodeSum
	// Node is what a workload has of a trace.
	Node = published.Node
	// Projection is an estimate of a time on a host, with its range.
	Projection = published.Projection
	// Job is a run of a model, or one iteration of each benchmark, on several hosts.
	Job = published.Job
	// Offer is what a job takes on one host.
	Offer = published.Offer
)

// The sources.
const (
	Declared = published.Declared
	Surveyed = published.Surveyed
	Assumed  = published.Assumed
	Traced   = published.Traced
)

// The bounds.
const (
	MemoryBound  = published.MemoryBound
	ComputeBound = published.ComputeBound
)
