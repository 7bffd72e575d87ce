package compare

import (
	"cmp"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// suffixes holds, for each side and package, the -N to drop from its names.
type suffixes []map[string]string

// alignNames drops a suffix that all of a package's names share, since that is
// only the host's GOMAXPROCS. It stays if another side has a -cpu list with that entry.
func alignNames(sides []*Side) suffixes {
	type result struct{ pkg, name string }
	shared, listed := make(suffixes, len(sides)), map[result]bool{}
	for i, side := range sides {
		shared[i] = map[string]string{}
		for _, b := range side.Benchmarks {
			_, suffix := record.SplitProcs(b.Name)
			if earlier, seen := shared[i][b.Package]; seen && earlier != suffix {
				suffix = ""
			}
			shared[i][b.Package] = suffix
		}
		for _, b := range side.Benchmarks {
			if shared[i][b.Package] == "" {
				listed[result{b.Package, b.Name}] = true
			}
		}
	}
	for i, side := range sides {
		for _, b := range side.Benchmarks {
			if listed[result{b.Package, b.Name}] {
				shared[i][b.Package] = ""
			}
		}
	}
	return shared
}

func (s suffixes) name(side int, pkg, full string) string {
	return strings.TrimSuffix(full, s[side][pkg])
}

// collect fills in the rows.
func (c *Comparison) collect(names suffixes) {
	type key struct{ pkg, name, unit string }
	rows := map[key]*Row{}
	add := func(side int, k key, cell *Cell) *Row {
		if rows[k] == nil {
			rows[k] = &Row{
				Package: k.pkg, Name: k.name, Unit: k.unit, Better: directionOf(k.unit),
				Cells: make([]*Cell, len(c.Sides)),
			}
			c.Rows = append(c.Rows, rows[k])
		}
		rows[k].Cells[side] = cell
		return rows[k]
	}
	nameOf := rowNames(c.Sides, names)
	for i, side := range c.Sides {
		for _, m := range side.Cases {
			name := m.Name.String()
			for unit, summary := range m.ByUnit {
				cell := &Cell{Summary: *summary, Kernel: m.Setup.KernelName(), setup: m.Setup, fullName: name}
				row := add(i, key{"", name, string(unit)}, cell)
				if !row.Suite {
					row.Suite, row.Case, row.cases = true, m.Name, c.casesNamed(m.Name)
				}
			}
		}
		for _, b := range side.Benchmarks {
			name := nameOf(i, b)
			for _, m := range b.Metrics {
				row := add(i, key{b.Package, name, m.Unit}, &Cell{Summary: m.Summary, fullName: b.Name, isDeclaredExact: m.Exact})
				row.Better = cmp.Or(m.Better, row.Better)
			}
		}
	}
}

// rowNames returns a function that gives a side's benchmark the name that it has on all sides.
func rowNames(sides []*Side, names suffixes) func(side int, b *profile.Benchmark) string {
	ambiguous := ambiguousNames(sides, names)
	return func(side int, b *profile.Benchmark) string {
		name := names.name(side, b.Package, b.Name)
		if ambiguous[[2]string{b.Package, name}] {
			name += " (" + strings.TrimSpace(b.Labels+" "+b.Processor+" "+otherPlatform(b, sides[side])+whichMachine(b, sides[side])) + ")"
		}
		return name
	}
}

// whichMachine tells apart the results of a side that pools several hosts of one name.
func whichMachine(b *profile.Benchmark, side *Side) (facts string) {
	for _, fact := range record.MachineFacts() {
		if fact != record.ProcessorFact && fact != record.PlatformFact && len(side.Host.Says(fact)) > 1 {
			facts += " " + strings.Join(b.Machines.Say(fact), "; ")
		}
	}
	return facts
}

func (c *Comparison) casesNamed(name record.Name) []*profile.Case {
	cases := make([]*profile.Case, len(c.Sides))
	for i, side := range c.Sides {
		cases[i] = side.Find(name)
	}
	return cases
}

// ambiguousNames finds benchmarks that one side has under several labels or processors.
func ambiguousNames(sides []*Side, names suffixes) map[[2]string]bool {
	ambiguous := map[[2]string]bool{}
	for i, side := range sides {
		seen := map[[2]string]bool{}
		for _, b := range side.Benchmarks {
			key := [2]string{b.Package, names.name(i, b.Package, b.Name)}
			ambiguous[key], seen[key] = ambiguous[key] || seen[key], true
		}
	}
	return ambiguous
}

func otherPlatform(b *profile.Benchmark, side *Side) string {
	if b.Platform == side.Platform {
		return ""
	}
	return b.Platform
}
