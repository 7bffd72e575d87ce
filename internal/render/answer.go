package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// answer is the user's code, then the host's levels and dtypes, and what distorts them.
func (f figures) answer(d *document.Document, brief bool) []document.Block {
	const mostRows = 6
	blocks := slices.Concat(f.jobBlocks(), f.modelAnswers(),
		[]document.Block{f.overviewTable(mostRows, "in the full tables"), firstAdvice(f.Workloads[:min(len(f.Workloads), mostRows)], 0)})
	if !brief || len(f.Models) == 0 && len(f.Workloads) < mostRows/2 { // more would fill the screen already
		blocks = append(blocks, f.memoryAnswer(), f.latencyAnswer(), f.computeAnswer(), &document.List{Title: "Summary", Items: d.Summary})
	}
	return append(blocks, closing(d, brief)...)
}

// firstAdvice has the first thing to know of each workload from one on. A remedy that several share is spelt out once.
func firstAdvice(workloads []*placement.Workload, from int) *document.List {
	list := &document.List{Title: "Why each takes that long"}
	givenAt := map[placement.Remedy]int{}
	for i := from; i < len(workloads); i++ {
		w, sentences := workloads[i], 1
		if !w.IsExplained() && w.Roof != nil { // the first only gives its share of the roof
			sentences = 2
		}
		verdict := verdictOf(w)
		if len(verdict) == 0 {
			continue
		}
		text := strings.Join(verdict[:min(len(verdict), sentences)], " ")
		if w.Next != nil && w.Next.Remedy != "" && strings.HasSuffix(text, string(w.Next.Remedy)) {
			if row, isGiven := givenAt[w.Next.Remedy]; isGiven {
				text = strings.TrimSuffix(text, string(w.Next.Remedy)) + fmt.Sprintf("See %d.", row)
			} else {
				givenAt[w.Next.Remedy] = i + 1
			}
		}
		list.Items = append(list.Items, fmt.Sprintf("%d. %s: %s", i+1, w.Name, text))
	}
	return list
}

// closing gives the warnings, and in brief says where the rest is.
func closing(d *document.Document, brief bool) []document.Block {
	const most = 3
	warnings, rest := d.WarningList(), "--full shows every table."
	if !brief {
		return []document.Block{warnings}
	}
	if more := len(warnings.Items) - most; more > 0 {
		warnings.Items, rest = warnings.Items[:most], fmt.Sprintf("--full shows every table, and %s.",
			phrase.Count(more, "more warning"))
	}
	return []document.Block{warnings, &document.List{Items: []string{rest}}}
}

// answerPolicies leaves out the one that only adds the siblings, and any without a case of the family.
func (f figures) answerPolicies(family record.Family) []roofline.Policy {
	return slices.DeleteFunc(f.Policies(), func(policy roofline.Policy) bool {
		return policy == roofline.Logical ||
			!slices.ContainsFunc(f.Family(family), func(c *profile.Case) bool { return c.Name.Policy == policy })
	})
}

func (f figures) coresOf(policy roofline.Policy) string {
	switch policy {
	case roofline.Single:
		return "1 core"
	case roofline.Physical:
		c := f.Select(func(n record.Name) bool { return n.Policy == policy })
		if len(c) > 0 && c[0].Setup != nil && c[0].Setup.Workers() > 1 {
			return phrase.Count(c[0].Setup.Workers(), "core")
		}
		return "all cores"
	}
	return string(policy) + " core"
}

// rateColumns has one for each policy, and one for a quiet core.
func (f figures) rateColumns(policies []roofline.Policy) []document.Column {
	headings := phrase.Each(policies, func(policy roofline.Policy) string { return f.delivered(f.coresOf(policy)) })
	if f.WasProbed() && slices.Contains(policies, roofline.Single) {
		headings = slices.Insert(headings, 0, "1 core, quiet")
	}
	return document.Numbers(headings...)
}

func (f figures) rateCells(name record.Name, policies []roofline.Policy) (cells []string, found bool) {
	if f.WasProbed() && slices.Contains(policies, roofline.Single) {
		cells = []string{withSpread(f.Quietly().Limit(name.Under(roofline.Single)))}
	}
	for _, policy := range policies {
		c := f.Limit(name.Under(policy))
		cells, found = append(cells, withSpread(c)), found || c != nil
	}
	return cells, found
}

// withSpread takes a nil case too.
func withSpread(c *profile.Case) string {
	if c == nil {
		return phrase.None
	}
	return phrase.WithSpread(&c.Summary)
}

func (f figures) levelNamed(level roofline.Level) profile.Level {
	if i := slices.IndexFunc(f.Levels, func(l profile.Level) bool { return l.Level == level }); i >= 0 {
		return f.Levels[i]
	}
	return profile.Level{Level: level, Declared: f.DeclaredSize(level)}
}

func (f figures) memoryAnswer() *document.Table {
	policies := f.answerPolicies(record.Memory)
	t := document.NewTable("Memory of "+cmp.Or(f.Processor, "the host")+": reads in GB/s",
		document.Words("level"), document.Numbers("usable size", "declared size"), f.rateColumns(policies))
	for _, level := range record.Levels() {
		cells, found := f.rateCells(record.ReadAt(level, ""), policies)
		if read := record.ReadAt(level, roofline.Single); f.Limit(read) != nil && f.Limit(read).Name != read {
			t.Note = "Where several cases measure a rate, this is the fastest."
		}
		if sizes := f.levelNamed(level); found {
			size, declared := orNone(sizes.Usable(), bytesize.Rough), orNone(sizes.Declared, bytesize.Format)
			t.Add(slices.Concat([]string{string(level), size, declared}, cells)...)
		}
	}
	return t
}

func (f figures) latencyAnswer() *document.Table {
	t := document.NewTable("Latency of a load, in ns", document.Words("level"), f.rateColumns([]roofline.Policy{roofline.Single}))
	for _, level := range record.Levels() {
		latency := f.Find(record.Name{Family: record.Latency, Level: level, Policy: roofline.Single})
		switch {
		case latency == nil:
		case f.WasProbed():
			t.Add(string(level), withSpread(latency.Quiet), withSpread(latency))
		default:
			t.Add(string(level), withSpread(latency))
		}
	}
	return t
}

func (f figures) computeAnswer() *document.Table {
	policies := f.answerPolicies(record.Compute)
	t := document.NewTable("Arithmetic, in GOP/s", document.Words("dtype"), f.rateColumns(policies),
		document.Numbers("ridge at RAM"))
	t.Note = "The ridge is the operations for each byte that one core must do to reach its peak."
	atBest, lacksSpread := f.AtBest(), false
	for _, dtype := range record.DTypes() {
		rates, found := f.rateCells(record.PeakOf(dtype, ""), policies)
		ridge := phrase.None
		if roof, known := atBest.Roof(dtype, roofline.Single, roofline.RAM); known {
			ridge = f.labelled(ridgeText(roof.Ridge())+" OP/B", atBest.Find(record.PeakOf(dtype, roofline.Single)))
		}
		lacksSpread = lacksSpread || slices.ContainsFunc(rates, func(rate string) bool { return rate != phrase.None && !strings.Contains(rate, "±") })
		if found {
			t.Add(slices.Concat([]string{string(dtype)}, rates, []string{ridge})...)
		}
	}
	if lacksSpread {
		t.Note += " A rate without ± has under 6 samples."
	}
	return t
}
