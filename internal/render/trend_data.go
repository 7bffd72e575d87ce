package render

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/trend"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// trendJSON is the published JSON of `ridgeline compare --trend`.
type trendJSON struct {
	SchemaVersion int              `json:"schema_version"`
	Sides         []historyRunJSON `json:"sides"`
	Steps         []stepJSON       `json:"steps"`
	Drifts        []driftJSON      `json:"drifts"`
	Series        []historyJSON    `json:"series"`
	Warnings      []string         `json:"warnings"`
}

type historyRunJSON struct {
	sideJSON
	Commit string `json:"commit,omitempty"`
}

type seriesName struct {
	Package string `json:"package"`
	Name    string `json:"name"`
	Unit    string `json:"unit"`
}

type stepJSON struct {
	seriesName
	Side        string             `json:"side"`
	Commit      string             `json:"commit,omitempty"`
	Change      *float64           `json:"change"` // nil for one from 0
	HostChanges []compare.HostFact `json:"host_changes"`
}

type driftJSON struct {
	seriesName
	Change    *float64 `json:"change"`
	FirstSide string   `json:"first_side"`
	LastSide  string   `json:"last_side"`
}

type historyJSON struct {
	seriesName
	Better  record.Direction `json:"better"`
	Medians []*float64       `json:"medians"` // by side; nil where it has no result
}

func finite(v float64) *float64 {
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return nil
	}
	return &v
}

func publishTrend(t *trend.Trend) *trendJSON {
	published := &trendJSON{
		SchemaVersion: 1, Steps: []stepJSON{}, Drifts: []driftJSON{}, Series: []historyJSON{},
		Warnings: notNull(wording.TrendWarnings(t)),
	}
	for _, side := range t.Sides {
		published.Sides = append(published.Sides, historyRunJSON{publishSide(side), side.Commit()})
	}
	for _, s := range t.Series {
		name := seriesName{s.Package, s.Name, s.Unit}
		for _, step := range s.Steps {
			side := t.Sides[step.Side]
			published.Steps = append(published.Steps,
				stepJSON{name, side.Label, side.Commit(), finite(step.Change()), notNull(step.Host)})
		}
		for _, d := range s.Drifts {
			published.Drifts = append(published.Drifts,
				driftJSON{name, finite(d.Change()), t.Sides[d.FirstSide].Label, t.Sides[d.LastSide].Label})
		}
		medians := make([]*float64, len(t.Sides))
		for i, p := range s.Points {
			medians[p.Side] = &s.Points[i].Median
		}
		published.Series = append(published.Series, historyJSON{name, s.Better, medians})
	}
	return published
}

// trendRecords has a row for each point. A step is on the row where it begins, and a drift on that where it ends.
func trendRecords(t *trend.Trend, add func(...document.Field)) {
	add(document.Header("package benchmark unit side commit median fitted step host_changes drift")...)
	for _, s := range t.Series {
		for at, p := range s.Points {
			var step, host, drift document.Field
			if i := slices.IndexFunc(s.Steps, func(step trend.Step) bool { return step.Side == p.Side }); i >= 0 {
				step = document.Optional(finite(s.Steps[i].Change()))
				host = document.Text(phrase.Commas(s.Steps[i].Host))
			}
			if i := slices.IndexFunc(s.Drifts, func(d trend.Drift) bool { return d.LastSide == p.Side }); i >= 0 {
				drift = document.Optional(finite(s.Drifts[i].Change()))
			}
			side := t.Sides[p.Side]
			add(document.Text(s.Package), document.Text(s.Name), document.Text(s.Unit), document.Text(side.Label),
				document.Text(side.Commit()), document.Number(p.Median), document.Number(s.Fitted[at]), step, host, drift)
		}
	}
}
