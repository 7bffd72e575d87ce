package render

import (
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// planJSON is the published JSON of `ridgeline compare --dry-run`.
type planJSON struct {
	SchemaVersion int           `json:"schema_version"`
	Benchmarks    []plannedJSON `json:"benchmarks"`
	Seconds       float64       `json:"least_seconds"`
	Warnings      []string      `json:"warnings"`
}

type plannedJSON struct {
	Package     string  `json:"package"`
	Name        string  `json:"name"`
	Runs        bool    `json:"runs"`
	Reason      string  `json:"reason"`
	HasChildren bool    `json:"has_sub_benchmarks"`
	Seconds     float64 `json:"least_seconds"`
}

// Plan is the view of `ridgeline compare --dry-run`. each is how long one benchmark takes at least.
func Plan(plan []record.Planned, each time.Duration, rules []record.Rule) *document.Document {
	published := planJSON{SchemaVersion: 1, Benchmarks: []plannedJSON{}, Warnings: notNull(wording.Rules(rules))}
	table := document.NewTable("What would run, the likeliest regressions first", document.Words("benchmark", "at least", "why"))
	table.Stacks = true
	for _, p := range slices.SortedStableFunc(slices.Values(plan), func(a, b record.Planned) int { return a.Reach.Kind.Rank() - b.Reach.Kind.Rank() }) {
		entry := plannedJSON{p.Package, p.Name, p.Runs(), wording.Reach(p.Reach), p.HasChildren, 0}
		if p.Runs() {
			entry.Seconds = each.Seconds()
			table.Add(p.Title(), wording.PlannedTime(p, each), entry.Reason)
		}
		published.Benchmarks, published.Seconds = append(published.Benchmarks, entry), published.Seconds+entry.Seconds
	}
	return &document.Document{
		Title: "What would run", Summary: wording.PlanSummary(plan, each), Warnings: published.Warnings,
		Body: func(document.Medium) []document.Block { return []document.Block{table} },
		Data: func() (any, error) { return published, nil },
		Records: func(add func(...document.Field)) {
			add(document.Header("package benchmark runs reason least_seconds")...)
			for _, b := range published.Benchmarks {
				add(document.Text(b.Package), document.Text(b.Name), document.Text(phrase.YesOrNo(b.Runs)), document.Text(b.Reason), document.Number(b.Seconds))
			}
		},
	}
}

// planBlocks says why each function of two commits was run, and names those that were not.
func planBlocks(plan []record.Planned, unchangedPackages []string) []document.Block {
	ran, unchanged := document.NewTable("Why each was timed", document.Words("benchmark", "why")), slices.Clone(unchangedPackages)
	ran.Stacks = true
	traced := &document.List{Title: "Not timed, since they ran none of the changed code"}
	for _, p := range plan {
		switch {
		case p.Runs():
			ran.Add(p.Title(), wording.Reach(p.Reach))
		case p.IsTraced:
			traced.Items = append(traced.Items, p.Title())
		case !slices.Contains(unchangedPackages, p.Package):
			unchanged = append(unchanged, p.Title())
		}
	}
	return []document.Block{ran, traced, &document.List{Title: "Unchanged, and so not run", Items: unchanged}}
}
