package render

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// comparisonJSON is the published JSON of `ridgeline compare`.
type comparisonJSON struct {
	SchemaVersion   int                `json:"schema_version"`
	Sides           []sideJSON         `json:"sides"`
	HostDifferences []compare.HostFact `json:"host_differences"`
	Rows            []rowJSON          `json:"rows"`
	Vanished        []string           `json:"vanished"`
	Appeared        []string           `json:"appeared"`
	Unjudged        []unjudgedJSON     `json:"not_judged"`
	Unchanged       []string           `json:"unchanged_packages"`
	NotRun          []string           `json:"unchanged_benchmarks"`
	Traced          []string           `json:"traced_benchmarks"`
	GateChanges     []string           `json:"settings_changes"`
	Controls        []controlJSON      `json:"controls"`
	Shares          []shareJSON        `json:"workloads"`
	Growth          []growthJSON       `json:"growth"`
	Ranking         *rankingJSON       `json:"ranking,omitempty"`
	Gate            *gateJSON          `json:"gate,omitempty"`
	Warnings        []string           `json:"warnings"`
}

type sideJSON struct {
	Label string                      `json:"label"`
	Host  map[compare.HostFact]string `json:"host"`
}

type unjudgedJSON struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

type gateJSON struct {
	Status      compare.Status `json:"status"`
	Regressions []string       `json:"regressions"`
	Obstacles   []string       `json:"obstacles"`
}

// notNull makes JSON have [] for an empty list.
func notNull[T any](list []T) []T { return append([]T{}, list...) }

func each[From, To any](list []From, publish func(From) To) []To {
	published := make([]To, len(list))
	for i, item := range list {
		published[i] = publish(item)
	}
	return published
}

func publishComparison(c *compare.Comparison) *comparisonJSON {
	published := &comparisonJSON{
		SchemaVersion: 1, HostDifferences: notNull(c.HostDifferences), Rows: each(c.Rows, publishRow),
		Vanished: notNull(c.Vanished), Appeared: notNull(c.Appeared), Controls: each(c.Controls, publishControl),
		Shares: each(c.Shares, func(s compare.Share) shareJSON { return shareJSON(s) }), Unchanged: notNull(c.Unchanged), Growth: publishGrowth(c),
		NotRun: notNull(c.UnchangedBenchmarks()), Traced: notNull(c.TracedBenchmarks()), GateChanges: notNull(wording.GateChanges(c)),
		Ranking: publishRanking(c.Ranking), Warnings: phrase.Sentences(c.Warnings),
	}
	published.Unjudged = []unjudgedJSON{}
	for _, u := range c.Unjudged {
		published.Unjudged = append(published.Unjudged, unjudgedJSON{u.Title, u.Why.Sentence()})
	}
	for _, side := range c.Sides {
		published.Sides = append(published.Sides, publishSide(side))
	}
	if c.Gate != nil {
		published.Gate = &gateJSON{
			c.Gate.Status, wording.Regressions(c),
			phrase.Sentences(c.Gate.Obstacles),
		}
	}
	return published
}

func publishSide(side *compare.Side) sideJSON {
	host := map[compare.HostFact]string{}
	for _, fact := range compare.HostFacts() {
		if said := wording.HostFact(side.Host, fact); said != "" {
			host[fact] = said
		}
	}
	return sideJSON{side.Label, host}
}

// comparisonRecords has a row for each benchmark, unit and side that has a result, with the tables' change and p.
func comparisonRecords(c *compare.Comparison, add func(...document.Field)) {
	add(document.Header("package benchmark unit better side median low high samples change p p_holm threshold verdict")...)
	for _, row := range c.Rows {
		for side, cell := range row.Cells {
			if cell == nil {
				continue
			}
			low, high := intervalFields(&cell.Summary)
			change, p := cell.Change, cell.P
			if judged := (compare.Change{Row: row, Cell: cell, Side: side}); p != nil {
				change, p = judged.DecidingChange(), new(judged.DecidingP())
			}
			add(document.Text(row.Package), document.Text(row.Name), document.Text(row.Unit), document.Text(row.Better),
				document.Text(c.Sides[side].Label), document.Number(cell.Median), low,
				high, document.Integer(len(cell.Samples)),
				document.Optional(change), document.Optional(p), document.Optional(cell.AdjustedP),
				document.Number(row.Threshold), document.Text(cell.Verdict))
		}
	}
}
