package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// figures looks a profile's measurements up by name.
type figures struct {
	*report.Profile
	all    []*report.Measurement
	byName map[record.Name]*report.Measurement
}

func index(p *report.Profile) figures {
	f := figures{p, p.Measurements(), map[record.Name]*report.Measurement{}}
	for _, m := range f.all {
		f.byName[nameOf(m)] = m
	}
	return f
}

func nameOf(m *report.Measurement) record.Name {
	name, _ := record.ParseName(m.Benchmark)
	return name
}

func (f figures) family(family record.Family) []*report.Measurement {
	return slices.DeleteFunc(slices.Clone(f.all), func(m *report.Measurement) bool { return nameOf(m).Family != family })
}

// policies returns those that have any figure.
func (f figures) policies() []roofline.Policy {
	var policies []roofline.Policy
	for name := range f.byName {
		if name.Policy != "" && !slices.Contains(policies, name.Policy) {
			policies = append(policies, name.Policy)
		}
	}
	slices.SortFunc(policies, record.ComparePolicies)
	return policies
}

// suiteTables returns the suite's results, and other benchmarks' medians.
func suiteTables(p *report.Profile) []*Table {
	f := index(p)
	return []*Table{
		levelTable(p),
		f.workingSets(),
		f.familyTable(record.Clock, "Core clock"),
		f.familyTable(record.Memory, "Bandwidth"),
		f.familyTable(record.Scaling, "Read bandwidth by workers"),
		f.familyTable(record.Latency, "Latency"),
		f.familyTable(record.Compute, "Compute"),
		f.familyTable(record.Matrix, "Matrix unit"),
		f.ridges(),
		f.familyTable(record.Ceiling, "Compute ceilings"),
		f.familyTable(record.Access, "Read bandwidth by access pattern"),
		f.sweepTable(),
		f.familyTable(record.Loaded, "Loaded latency"),
		f.familyTable(record.Chains, "Independent chains"),
		f.familyTable(record.TLB, "TLB reach"),
		f.familyTable(record.CoreToCore, "Core-to-core latency"),
		f.familyTable(record.Pair, "float32 peak of two CPUs"),
		f.familyTable(record.Sharing, "False sharing"),
		f.numaTable(),
		f.familyTable(record.Mix, "Bandwidth by share of writes"),
		f.intensityTable(),
		unpooledTable(p),
		skippedTable(p),
		benchmarkTable(p),
	}
}

// familyTable has a column for each part of the family's names.
func (f figures) familyTable(family record.Family, title string) *Table {
	t := &Table{Title: title}
	for _, m := range f.family(family) {
		name := nameOf(m)
		var keys, row []string
		for part := range strings.SplitSeq(name.Sub(), "/") {
			key, value, _ := strings.Cut(part, "=")
			keys, row = append(keys, key), append(row, value)
		}
		if t.Columns == nil {
			t.Columns = slices.Concat(keys, []string{">" + m.Unit, ">95% CI"})
			// A family's RAM cases lack the second unit that its others have.
			name.Level = ""
			if unit := name.SecondUnit(); unit != "" {
				t.Columns = append(t.Columns, ">"+string(unit))
			}
			t.Columns = append(t.Columns, "kernel")
		}
		row = append(row, Number(m.Median), Spread(&m.Summary))
		if second := cmp.Or(m.PerCycle, m.Traffic); second != nil {
			row = append(row, Number(second.Median))
		} else if len(row)+1 < len(t.Columns) {
			row = append(row, none)
		}
		t.Add(append(row, kernelOf(m))...)
	}
	return t
}

func kernelOf(m *report.Measurement) string {
	switch {
	case m.Setup == nil:
		return "unknown"
	case m.Setup.PlainGo:
		return m.Setup.Kernel + " (plain Go, not a roof)"
	default:
		return m.Setup.Kernel
	}
}

// setupAt returns how a level was measured under a policy, or nil.
func (f figures) setupAt(level roofline.Level, policy roofline.Policy) *report.Setup {
	for _, m := range f.all {
		if n := nameOf(m); n.Level == level && n.Policy == policy && m.Setup != nil && n.Family.IsMain() {
			return m.Setup
		}
	}
	return nil
}

func (f figures) workingSets() *Table {
	t := &Table{Title: "Working sets", Columns: []string{"level", "policy", ">workers", ">per worker", ">cache share", ">pages", "pinned"}}
	size := func(n int64) string {
		if n == 0 {
			return none
		}
		return bytesize.Format(n)
	}
	for _, level := range record.Levels() {
		for _, policy := range f.policies() {
			if s := f.setupAt(level, policy); s != nil {
				name, pinned := string(level), "no"
				if s.PartlyL2 {
					name += " (partly L2)"
				}
				if s.Pinned {
					pinned = "yes"
				}
				t.Add(name, string(policy), strconv.Itoa(s.Workers), size(s.WorkingSet), size(s.CacheShare), size(s.PageSize), pinned)
			}
		}
	}
	return t
}

func (f figures) ridges() *Table {
	t := &Table{
		Title: "Ridge points", Columns: []string{"dtype", "policy", ">L1", ">L2", ">L3", ">RAM"},
		Note: "Operations per byte read. Below its ridge, a level's bandwidth is the limit; above it, compute is.",
	}
	for _, dtype := range record.DTypes() {
		for _, policy := range f.policies() {
			if ridges := f.Roofline[dtype][policy]; ridges != nil {
				row := []string{string(dtype), string(policy)}
				for _, level := range record.Levels() {
					cell := none
					if ridge, found := ridges[level]; found {
						cell = Short(ridge.Intensity)
					}
					row = append(row, cell)
				}
				t.Add(row...)
			}
		}
	}
	return t
}

func unpooledTable(p *report.Profile) *Table {
	t := &Table{Title: "Unpooled samples", Columns: []string{"benchmark", ">median", "unit", ">95% CI", "kernel", ">workers", ">working set"}}
	for _, m := range p.Unpooled {
		workers, workingSet := none, none
		if m.Setup != nil {
			workers, workingSet = strconv.Itoa(m.Setup.Workers), bytesize.Format(m.Setup.WorkingSet)
		}
		t.Add(m.Benchmark, Number(m.Median), m.Unit, Spread(&m.Summary), kernelOf(m), workers, workingSet)
	}
	return t
}

func skippedTable(p *report.Profile) *Table {
	t := &Table{Title: "Not measured", Columns: []string{"benchmark", "reason"}}
	for _, skip := range p.Skipped {
		t.Add(skip.Benchmark, skip.Reason)
	}
	return t
}

// benchmarkTable names the package and the processor only where they change.
func benchmarkTable(p *report.Profile) *Table {
	t := &Table{Title: "Other benchmarks", Columns: []string{"benchmark", ">samples", ">median", "unit", ">95% CI", "other medians"}}
	previous := ""
	for _, b := range p.Benchmarks {
		if origin := originOf(p, b); origin != previous {
			t.Add("["+cmp.Or(origin, "no package")+"]", "", "", "", "", "")
			previous = origin
		}
		first := &b.Metrics[0]
		others := make([]string, len(b.Metrics)-1)
		for i, m := range b.Metrics[1:] {
			others[i] = Number(m.Median) + " " + m.Unit
		}
		t.Add(b.Name, strconv.Itoa(len(first.Samples)), Number(first.Median), first.Unit, Spread(&first.Summary), strings.Join(others, ", "))
	}
	return t
}

func originOf(p *report.Profile, b *report.Benchmark) string {
	origin := b.Package
	if b.Processor != p.Metadata.Processor && b.Processor != "" {
		origin += " on " + b.Processor
	}
	if b.Labels != "" {
		origin += " " + b.Labels
	}
	return strings.TrimSpace(origin)
}
