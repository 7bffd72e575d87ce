package render

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/published"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

type rowJSON struct {
	Package   string           `json:"package"`
	Name      string           `json:"name"`
	Unit      string           `json:"unit"`
	Better    record.Direction `json:"better"`
	Suite     bool             `json:"suite"`
	Judged    bool             `json:"judged"`
	Threshold float64          `json:"threshold"`
	Cells     []*cellJSON      `json:"cells"` // by side; nil where it has no result
}

type cellJSON struct {
	published.Summary
	Kernel    string          `json:"kernel,omitempty"`
	Change    *float64        `json:"change"`
	P         *float64        `json:"p"`
	AdjustedP *float64        `json:"p_holm"`
	Drift     float64         `json:"drift,omitempty"`
	Verdict   compare.Verdict `json:"verdict,omitempty"`
	Shift     *shiftJSON      `json:"shift,omitempty"`
}

type shiftJSON struct {
	Change float64  `json:"change"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	P      float64  `json:"p"`
	Paired bool     `json:"paired"`
}

func publishRow(r *compare.Row) rowJSON {
	return rowJSON{r.Package, r.Name, r.Unit, r.Better, r.Suite, r.Judged, r.Threshold, each(r.Cells, publishCell)}
}

func publishCell(c *compare.Cell) *cellJSON {
	if c == nil {
		return nil
	}
	cell := &cellJSON{published.SummaryOf(c.Summary), c.Kernel, c.Change, c.P, c.AdjustedP, c.Drift, c.Verdict, nil}
	if s := c.Shift; s != nil {
		cell.Shift = &shiftJSON{s.Change, s.Low, s.High, s.P, s.Paired}
	}
	return cell
}

type controlJSON struct {
	Side   string           `json:"side"`
	Part   compare.HostPart `json:"part"`
	Level  roofline.Level   `json:"level,omitempty"`
	Cases  int              `json:"cases"`
	Change float64          `json:"change"`
	Low    float64          `json:"low"`
	High   *float64         `json:"high"`
	Moved  bool             `json:"moved"`
}

func publishControl(c compare.Control) controlJSON {
	return controlJSON{c.Side, c.Part, c.Level, c.Cases, c.Speed.Value - 1, c.Speed.Low - 1, finite(c.Speed.High - 1), c.Moved()}
}

type shareJSON struct {
	Name      string     `json:"name"`
	Package   string     `json:"package"`
	Nanos     []*float64 `json:"ns_per_op"`        // by side
	Fractions []*float64 `json:"fraction_of_roof"` // by side
}

type rankingJSON struct {
	Name    string       `json:"name"`
	Unit    string       `json:"unit"`
	Hosts   []rankedJSON `json:"hosts"`
	Missing []string     `json:"missing"`
}

type rankedJSON struct {
	Label       string  `json:"label"`
	Rank        int     `json:"rank"`
	Median      float64 `json:"median"`
	Cores       int     `json:"cores,omitempty"`
	PerCore     float64 `json:"per_core,omitempty"`
	RankPerCore int     `json:"rank_per_core,omitempty"`
	Deviation   float64 `json:"deviation"`
	Outlier     bool    `json:"outlier"`
}

func publishRanking(r *compare.Ranking) *rankingJSON {
	if r == nil {
		return nil
	}
	return &rankingJSON{r.Name, r.Unit, each(r.Entries, func(e *compare.Ranked) rankedJSON {
		return rankedJSON{e.Label, e.Rank, e.Median, e.Cores, e.PerCore, e.RankPerCore, e.Deviation, e.Outlier}
	}), r.Missing}
}
