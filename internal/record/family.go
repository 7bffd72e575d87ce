package record

// Family is a top-level benchmark, without the "Benchmark" prefix.
type Family string

// The families. Each has a row in the table below.
const (
	Memory     Family = "Memory"
	Scaling    Family = "Scaling"
	Latency    Family = "Latency"
	Windowed   Family = "Windowed"
	Compute    Family = "Compute"
	Ceiling    Family = "Ceiling"
	Access     Family = "Access"
	Clock      Family = "Clock"
	Matrix     Family = "Matrix"
	Core       Family = "Core"
	Sweep      Family = "Sweep"
	Loaded     Family = "Loaded"
	Chains     Family = "Chains"
	TLB        Family = "TLB"
	CoreToCore Family = "CoreToCore"
	Pair       Family = "Pair"
	Sharing    Family = "Sharing"
	NUMA       Family = "NUMA"
	Mix        Family = "Mix"
	Intensity  Family = "Intensity"
)

// Row is all that measuring and reporting know of a family.
type Row struct {
	Family   Family
	Segments []Segment

	// Unit is the main one. UnitByKind takes its place where the kinds measure different things.
	Unit       Unit
	UnitByKind map[Kind]Unit
	// PerCycle is the second unit of the cases that follow the core's clock: all but those at RAM.
	PerCycle       Unit
	PerCycleByKind map[Kind]Unit
	// Beside is a second unit for something else that is measured at the same time.
	Beside Unit

	Tier    Tier
	Section Section
	// Judged says that a change of its figures can be a regression.
	Judged bool
	// Control is the part of the host that it stands for beside a user's benchmarks, if any.
	Control Control
	// Everywhere says that every host has it, so that a profile without it has a gap.
	Everywhere bool
	// SkipIsUsual, unless nil, tells the cases whose absence needs no warning.
	SkipIsUsual func(Name) bool
}

// Tier says which runs measure a family, and how closely.
type Tier int

// The tiers.
const (
	Main   Tier = iota + 1 // makes the roof; in every run
	Detail                 // ceilings under the roof; left out of a quick run
	Curve                  // many points of one line; left out of a quick run
	Deep                   // only in a deep run
)

// Section is where a profile files a family's figures. Sections are listed in this
// order. A list holds any number of families; each other section is one family's.
type Section int

// The sections.
const (
	ClockSection Section = iota + 1
	BandwidthSection
	ScalingSection
	LatencySection
	WindowedSection
	ComputeSection
	MatrixSection
	CeilingList
	CoreList
	SweepList
	DeepList
)

// IsList tells the sections that keep the order of the input from those that are keyed by name.
func (s Section) IsList() bool { return s >= CeilingList }

// Control is a part of the host whose speed the suite can vouch for.
type Control int

// The controls.
const (
	NoControl Control = iota
	ClockControl
	ComputeControl
	LatencyControl
	BandwidthControl
)

var table = []Row{ //nolint:gochecknoglobals // never changed, and read for every result line
	{
		Family: Memory, Segments: []Segment{level(), policy(), mode()},
		Unit: GBps, PerCycle: BytesPerCycle,
		Tier: Main, Section: BandwidthSection, Judged: true, Control: BandwidthControl, Everywhere: true,
	},
	{
		Family: Scaling, Segments: []Segment{level(), workers()},
		Unit: GBps, PerCycle: BytesPerCycle,
		Tier: Main, Section: ScalingSection, Judged: true, Everywhere: true,
	},
	{
		Family: Latency, Segments: []Segment{level(), policy()},
		Unit: NsPerLoad, PerCycle: CyclesPerLoad,
		Tier: Main, Section: LatencySection, Judged: true, Control: LatencyControl, Everywhere: true,
	},
	{
		// It is not judged, because it only tells the part of RAM's latency that is page walks.
		Family: Windowed, Segments: []Segment{level(), policy()},
		Unit: NsPerLoad,
		Tier: Main, Section: WindowedSection,
	},
	{
		Family: Compute, Segments: []Segment{dtype(), policy()},
		Unit: GOPs, PerCycle: OpsPerCycle,
		Tier: Main, Section: ComputeSection, Judged: true, Control: ComputeControl, Everywhere: true,
	},
	{
		Family: Ceiling,
		Segments: []Segment{
			dtype(), policy(), kind("kind", ScalarChain, Scalar, SIMD128, SIMD256, SIMD512, FMAAdd, Logic, Shuffle),
		},
		Unit: GOPs, PerCycle: OpsPerCycle,
		Tier: Detail, Section: CeilingList, Judged: true,
		SkipIsUsual: func(Name) bool { return true }, // no CPU has every width
	},
	{
		Family: Access, Segments: []Segment{level(), policy(), pattern()},
		Unit: GBps, PerCycle: BytesPerCycle,
		Tier: Detail, Section: CeilingList, Judged: true,
	},
	{
		// It is not judged, because no code changes it.
		Family: Clock, Segments: []Segment{policy()},
		Unit: GHz,
		Tier: Main, Section: ClockSection, Control: ClockControl, Everywhere: true,
	},
	{
		Family: Matrix, Segments: []Segment{dtype(), policy()},
		Unit: GOPs, PerCycle: OpsPerCycle,
		Tier: Main, Section: MatrixSection, Judged: true,
	},
	{
		// It is not judged, because it describes the core and is no roof.
		Family: Core, Segments: []Segment{kind("kind", append(CoreRates(), CoreTimes()...)...)},
		UnitByKind: byCoreKind(GOPs, NsPerInstruction), PerCycleByKind: byCoreKind(OpsPerCycle, CyclesPerInstruction),
		Tier: Detail, Section: CoreList,
	},
	{
		// It is not judged, because its sizes at the edge of a cache swing too widely.
		Family: Sweep, Segments: []Segment{kind("kind", OfLatency, OfReads), size()},
		UnitByKind: map[Kind]Unit{OfLatency: NsPerLoad, OfReads: GBps},
		Tier:       Curve, Section: SweepList,
	},
	{
		Family: Loaded, Segments: []Segment{level(), delay()},
		Unit: NsPerLoad, Beside: GBps,
		Tier: Deep, Section: DeepList, Judged: true,
	},
	{
		Family: Chains, Segments: []Segment{level(), chains()},
		Unit: NsPerLoad,
		Tier: Deep, Section: DeepList, Judged: true,
	},
	{
		Family: TLB, Segments: []Segment{kind("pages", SmallPages, HugePages), size()},
		Unit: NsPerLoad,
		Tier: Deep, Section: DeepList, Judged: true,
	},
	{
		Family: CoreToCore, Segments: []Segment{from(), to()},
		Unit: NsPerHop,
		Tier: Deep, Section: DeepList, Judged: true,
	},
	{
		Family: Pair, Segments: []Segment{from(), to()},
		Unit: GOPs,
		Tier: Deep, Section: DeepList, Judged: true,
	},
	{
		Family: Sharing, Segments: []Segment{kind("lines", OneLine, OwnLines)},
		Unit: NsPerAdd,
		Tier: Deep, Section: DeepList, Judged: true,
	},
	{
		Family: NUMA, Segments: []Segment{kind("kind", OfLatency, OfReads), from(), to()},
		UnitByKind: map[Kind]Unit{OfLatency: NsPerLoad, OfReads: GBps},
		Tier:       Deep, Section: DeepList, Judged: true,
		SkipIsUsual: func(n Name) bool { return n.From == n.To }, // most hosts have one node
	},
	{
		Family: Mix, Segments: []Segment{level(), policy(), writePercent()},
		Unit: GBps,
		Tier: Deep, Section: DeepList, Judged: true,
	},
	{
		Family: Intensity, Segments: []Segment{level(), opsPerKiB()},
		Unit: GOPs,
		Tier: Deep, Section: DeepList, Judged: true,
	},
}

// Families returns every family.
func Families() []Family {
	families := make([]Family, len(table))
	for i := range table {
		families[i] = table[i].Family
	}
	return families
}

// Row returns the family's row, which is the zero Row for an unknown family.
func (f Family) Row() Row {
	for i := range table {
		if table[i].Family == f {
			return table[i]
		}
	}
	return Row{}
}
