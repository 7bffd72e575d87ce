package render

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func levelTable(p *report.Profile) *Table {
	t := &Table{
		Title: "Declared and measured", Columns: []string{"level", ">declared", ">measured", ">ns/load", "verdict"},
		Note: "The measured size is what one core could use, from the latency sweep. It agrees if it is within a factor of 1.5.",
	}
	size := func(bytes *int64) string {
		if bytes == nil {
			return none
		}
		return bytesize.Format(*bytes)
	}
	for _, m := range p.Levels {
		latency := none
		if m.Nanos != nil {
			latency = Short(*m.Nanos)
		}
		t.Add(string(m.Level), size(m.Declared), size(m.Measured), latency, m.Verdict)
	}
	return t
}

// latencyAndReads has a row for each name, in which its two kinds stand side by side.
func (f figures) latencyAndReads(family record.Family, t *Table, key func(record.Name) []string) *Table {
	t.Columns = append(t.Columns, ">ns/load", ">95% CI", ">GB/s", ">95% CI")
	seen := map[record.Name]bool{}
	for _, m := range f.family(family) {
		name := nameOf(m)
		if name.Kind = ""; seen[name] {
			continue
		}
		seen[name] = true
		row := key(name)
		for _, name.Kind = range []record.Kind{record.OfLatency, record.OfReads} {
			if m := f.byName[name]; m != nil {
				row = append(row, Number(m.Median), Spread(&m.Summary))
			} else {
				row = append(row, none, none)
			}
		}
		t.Add(row...)
	}
	return t
}

func (f figures) sweepTable() *Table {
	return f.latencyAndReads(record.Sweep, &Table{Title: "Sweep", Columns: []string{">size"}},
		func(n record.Name) []string { return []string{bytesize.Format(n.Amount)} })
}

func (f figures) numaTable() *Table {
	return f.latencyAndReads(record.NUMA, &Table{Title: "NUMA", Columns: []string{">cores of node", ">memory of node"}},
		func(n record.Name) []string { return []string{strconv.Itoa(n.From), strconv.Itoa(n.To)} })
}

// series returns a family's cases that are like name but for their amount, by that amount.
func (f figures) series(like record.Name) []*report.Measurement {
	cases := slices.DeleteFunc(f.family(like.Family), func(m *report.Measurement) bool {
		name := nameOf(m)
		name.Amount = 0
		return name != like
	})
	slices.SortFunc(cases, func(a, b *report.Measurement) int { return cmp.Compare(nameOf(a).Amount, nameOf(b).Amount) })
	return cases
}

// shareOfRoof returns a case of the Intensity family's operations per byte, and its share of the roof there, or 0.
func (f figures) shareOfRoof(m *report.Measurement) (intensity, share float64) {
	name := nameOf(m)
	intensity = float64(name.Amount) / bytesize.KiB
	if ridge, known := f.Roofline[roofline.Float32][roofline.Single][name.Level]; known {
		share = m.Median / roofline.Roof{Peak: ridge.GOPs, Bandwidth: ridge.ReadGBps}.Attainable(intensity)
	}
	return intensity, share
}

func (f figures) intensityTable() *Table {
	t := &Table{Title: "One kernel along the roofline", Columns: []string{"level", ">OP/B", ">GOP/s", ">95% CI", ">of roof"}}
	for _, m := range f.family(record.Intensity) {
		intensity, share := f.shareOfRoof(m)
		cell := none
		if share > 0 {
			cell = Percent(share)
		}
		t.Add(string(nameOf(m).Level), Short(intensity), Number(m.Median), Spread(&m.Summary), cell)
	}
	return t
}
