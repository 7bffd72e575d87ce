package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// Comparison is the view of `ridgeline compare`.
func Comparison(c *compare.Comparison) *document.Document {
	others := c.Sides[1].Label
	if len(c.Sides) > 2 {
		others = fmt.Sprintf("%d sides", len(c.Sides)-1)
	}
	d := &document.Document{
		Title:    others + " against " + c.Sides[0].Label,
		Lead:     commonFacts(c),
		Summary:  wording.ComparisonSummary(c),
		Verdict:  comparisonTone(c),
		Findings: func() []document.Block { return append(findingTables(c), growthBlocks(c, c.Explained)...) },
		Terms:    comparisonTerms(c),
		Method: []string{
			"Medians and intervals are benchstat's, and so are changes and p-values unless a table says otherwise. " +
				"A change is a regression only if it is in the bad direction, " +
				"larger than its threshold, and significant at 5% after Holm's correction for the number of comparisons. " +
				"It is cleared if its 95% interval ends within the threshold, and otherwise it is undecided.",
			"A case of the suite is judged in quiet figures per cycle where the sides have them, " +
				"and its interval allows for the variation between runs.",
		},
		Body:    func(document.Medium) []document.Block { return comparisonBody(c) },
		Figures: func() []document.Section { return comparisonSections(c) },
		Records: func(add func(...document.Field)) { comparisonRecords(c, add) },
		Data:    func() (any, error) { return publishComparison(c), nil },
	}
	d.Answer = func(brief bool) []document.Block { return comparisonAnswer(c, d, brief) }
	warn(d, c.Warnings)
	if c.Gate != nil {
		abridge(d, c.Gate.Obstacles)
	}
	return d
}

func comparisonTerms(c *compare.Comparison) []document.Term {
	for _, side := range c.Sides {
		if terms := (figures{side.Result}).terms(); terms != nil {
			return terms
		}
	}
	return nil
}

// commonFacts returns what the sides agree on.
func commonFacts(c *compare.Comparison) (facts []document.Fact) {
	for _, fact := range compare.HostFacts() {
		i := slices.IndexFunc(c.Sides, func(s *compare.Side) bool { return len(s.Host.Says(fact)) > 0 })
		if i >= 0 && !slices.Contains(c.HostDifferences, fact) {
			facts = append(facts, document.Fact{Name: string(fact), Value: wording.HostFact(c.Sides[i].Host, fact)})
		}
	}
	return facts
}

// comparisonBody lets a ranking stand for every benchmark on every host.
func comparisonBody(c *compare.Comparison) []document.Block {
	body := []document.Block{hostDifferenceTable(c)}
	if c.Ranking != nil {
		return body
	}
	for side := 1; side < len(c.Sides); side++ {
		body = append(body, changeTables(c, side)...)
	}
	body = append(append(body, unjudgedTable(c), unmatchedTable(c)), planBlocks(c.Plan, c.Unchanged)...)
	return append(body, controlTable(c), shareTable(c))
}

func hostDifferenceTable(c *compare.Comparison) *document.Table {
	t := document.NewTable("What differs between the hosts", document.Words("fact", "value", "on"))
	for _, fact := range c.HostDifferences {
		var values []string
		labels := map[string][]string{}
		for _, side := range c.Sides {
			value := cmp.Or(wording.HostFact(side.Host, fact), "unknown")
			if labels[value] == nil {
				values = append(values, value)
			}
			labels[value] = append(labels[value], side.Label)
		}
		for _, value := range values {
			t.Add(string(fact), value, strings.Join(labels[value], ", "))
		}
	}
	return t
}

// changeTables has one table for each package.
func changeTables(c *compare.Comparison, side int) (tables []document.Block) {
	byTitle := map[string]*document.Table{}
	for _, change := range c.Changes() {
		if change.Side != side || isBackground(change) {
			continue
		}
		title := cmp.Or(change.Package, "Benchmarks")
		if change.Suite {
			title = "The suite"
		}
		if byTitle[title] == nil {
			byTitle[title] = document.NewTable(title, document.Words("benchmark", "unit"),
				document.Numbers(c.Sides[0].Label, "", c.Sides[side].Label, "", "change", "p", "n"),
				document.Words("verdict"))
			byTitle[title].Stacks, byTitle[title].Note = true, "p is how often noise alone would give so large a difference, and n counts each side's samples."
			tables = append(tables, byTitle[title])
		}
		byTitle[title].Note = withLegend(c, byTitle[title].Note, change)
		old := change.Base()
		before, after := wording.Medians(change)
		byTitle[title].Add(change.Name, change.Unit, before, phrase.Spread(&old.Summary), after, phrase.Spread(&change.Summary),
			changeCell(change), fmt.Sprintf("%.3f", change.DecidingP()),
			fmt.Sprintf("%d+%d", len(old.Samples), len(change.Samples)), withKernels(verdictText(c, change), change))
		byTitle[title].ToneLast(toneOf(c, change))
	}
	return tables
}

// withLegend adds to a table's note what a row needs explained.
func withLegend(of *compare.Comparison, note string, change compare.Change) string {
	explain := func(applies bool, sentence string) {
		if applies && !strings.Contains(note, sentence) {
			note = strings.TrimSpace(note + " " + sentence)
		}
	}
	explain(change.Judged && change.Verdict == compare.Unchanged && !of.IsAccepted(change), wording.TildeMeaning)
	explain(!change.Judged && change.Better != "", wording.NotJudgedMeaning)
	explain(change.Verdict == compare.Undecided, wording.UndecidedMeaning)
	explain(!change.MediansAgree(), "The change is estimated from all the samples, which is more exact than comparing two medians. "+
		"Where the medians would suggest another change, it has a *, and only the full tables give the second median.")
	explain(change.MediansAgree() && change.Change != nil && changeText(change) != phrase.Signed(*change.Change),
		"A change is estimated from all the samples, so it can differ a little from what the two medians give.")
	explain(change.Judged && change.LeavesOutOnce(), "A change in allocations counts those of each iteration, and not those that happen only once, as in setting up.")
	return note
}

// isBackground tells the rows that only serve to judge others.
func isBackground(c compare.Change) bool {
	return c.Unit == string(record.QuietShare) || c.Unit == string(record.QuietTime) || record.IsOnceUnit(c.Unit)
}

func changeText(c compare.Change) string {
	if c.DecidingChange() == nil {
		return "from 0"
	}
	return phrase.Signed(*c.DecidingChange())
}

// changeCell is for a row that has the medians too.
func changeCell(c compare.Change) string {
	if c.MediansAgree() {
		return changeText(c)
	}
	return changeText(c) + "*"
}

func verdictText(of *compare.Comparison, c compare.Change) string {
	text := string(c.Verdict)
	switch {
	case c.Better == "":
		text = "direction unknown"
	case !c.Judged:
		text = "(not judged)"
	case c.Verdict == compare.Unchanged && of.IsAccepted(c):
		text = "accepted"
	case c.Verdict == compare.Unchanged:
		text = "~"
	case of.IsOfHosts() && c.Verdict == compare.Regression:
		text = "worse"
	case of.IsOfHosts() && c.Verdict == compare.Improvement:
		text = "better"
	case c.Verdict == compare.Regression:
		text = "REGRESSION"
	}
	return text
}

// withKernels names the suite's loops after a verdict, if they differ.
func withKernels(verdict string, c compare.Change) string {
	if c.ChangedKernel() {
		return fmt.Sprintf("%s (loop %s to %s)", verdict, c.Base().Kernel, c.Kernel)
	}
	return verdict
}

func unjudgedTable(c *compare.Comparison) *document.Table {
	t := document.NewTable("Not judged", document.Words("benchmark", "why"))
	for _, u := range c.Unjudged {
		t.Add(u.Title, u.Why.Sentence())
	}
	return t
}

func unmatchedTable(c *compare.Comparison) *document.Table {
	t := document.NewTable("Not on every side", document.Words("benchmark", "change"))
	for _, name := range c.Vanished {
		t.Add(name, "vanished")
	}
	for _, name := range c.Appeared {
		t.Add(name, "appeared")
	}
	return t
}

func controlTable(c *compare.Comparison) *document.Table {
	t := document.NewTable("The host, by the suite", document.Words("side", "part"),
		document.Numbers("cases", "speed", "its interval", "moved"))
	t.Stacks = true
	if c.IsOfHosts() { // a median over the levels would hide the one that differs
		return t
	}
	for _, control := range c.Controls {
		change, interval := wording.Speed(control)
		moved := phrase.YesOrNo(control.Moved())
		if !control.Moved() && !control.IsSteady() {
			moved = "cannot tell"
		}
		t.Add(control.Side, control.Name(), strconv.Itoa(control.Cases), change, interval, moved)
	}
	return t
}

func shareTable(c *compare.Comparison) *document.Table {
	t := document.NewTable("Workloads against their own roofs",
		document.Words("workload", "side"), document.Numbers("time", "share before", "share after", "change of share"))
	t.Note = "These are medians, and the tables above say which changes are more than noise. " +
		"One of those is the machine's if the share has stayed, and the code's if it has not."
	t.Stacks = true
	for _, s := range c.Shares {
		for side := 1; side < len(c.Sides); side++ {
			if before, after := s.Fractions[0], s.Fractions[side]; after != nil {
				t.Add(s.Name, c.Sides[side].Label, phrase.Signed(*s.Nanos[side] / *s.Nanos[0] - 1),
					phrase.Percent(*before), phrase.Percent(*after), phrase.Signed(*after / *before - 1))
			}
		}
	}
	return t
}

func rankingTable(r *compare.Ranking) *document.Table {
	t := document.NewTable("Ranked by "+r.Name, document.Numbers("#"), document.Words("host"),
		document.Numbers(r.Unit, "of the median", "cores", "per core", "# per core"), document.Words(""))
	t.Stacks = true
	place := func(e *compare.Ranked, rankOf func(*compare.Ranked) int) string {
		if rankOf(e) > 0 && slices.ContainsFunc(r.Entries, func(other *compare.Ranked) bool { return other != e && rankOf(other) == rankOf(e) }) {
			t.Note = "A rank is one more than the number of hosts that are shown to be better, and = marks a tie."
			return "=" + strconv.Itoa(rankOf(e))
		}
		return orNone(rankOf(e), strconv.Itoa)
	}
	for _, e := range r.Entries {
		remark := ""
		if e.Outlier {
			remark = "outlier"
		}
		t.Add(place(e, func(e *compare.Ranked) int { return e.Rank }), e.Label, phrase.WithSpread(&e.Summary), wording.AgainstMedian(r, e),
			orNone(e.Cores, strconv.Itoa), orNone(e.PerCore, func(v float64) string { return phrase.MeasuredLike(v, &e.Summary) }),
			place(e, func(e *compare.Ranked) int { return e.RankPerCore }), remark)
	}
	for _, label := range r.Missing {
		t.Add("", label, phrase.None, phrase.None, phrase.None, phrase.None, phrase.None, "no result")
	}
	return t
}
