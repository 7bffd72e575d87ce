package render

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// listEntitlement is the published JSON of `ridgeline entitle` for a list. Its own pass is the first of a sweep's.
type listEntitlement struct {
	Name string `json:"name"`
	listPass
	Fraction float64       `json:"fraction_of_roof,omitempty"`
	Sweep    []listPass    `json:"sweep,omitempty"`
	Changes  []boundChange `json:"bound_changes,omitempty"`
	Summary  []string      `json:"summary"`
	Warnings []string      `json:"warnings,omitempty"`
}

type listPass struct {
	Sizes         map[string]float64 `json:"sizes"`
	MinSeconds    float64            `json:"min_time_s"`
	Overlapped    float64            `json:"overlapped_time_s"`
	LaunchSeconds float64            `json:"launch_s"`
	Ops           float64            `json:"total_ops"`
	Bytes         float64            `json:"bytes"`
	Steps         []listStep         `json:"ops"`
}

// listStep has its repeats in it.
type listStep struct {
	Name          string          `json:"name"`
	Kind          entitle.Kind    `json:"kind"`
	Repeat        float64         `json:"repeat"`
	DType         roofline.DType  `json:"element_type"`
	Ops           float64         `json:"ops"`
	Bytes         float64         `json:"bytes"`
	Peak          float64         `json:"peak_ops_per_s,omitempty"`
	Link          string          `json:"link,omitempty"`
	LaunchSeconds float64         `json:"launch_s"`
	MinSeconds    float64         `json:"min_time_s"`
	Bound         placement.Bound `json:"bound"`
	Tiles         []tile          `json:"tiles,omitempty"`
}

type boundChange struct {
	Name  string             `json:"name"`
	Size  string             `json:"size"`
	At    float64            `json:"at"`
	From  placement.Bound    `json:"from"`
	To    placement.Bound    `json:"to"`
	Sizes map[string]float64 `json:"other_sizes,omitempty"`
}

func (v listView) published(warnings []string) *listEntitlement {
	e := &listEntitlement{
		Name: v.Spec.Name, listPass: publishPass(v.Passes[0]), Fraction: v.Fraction,
		Summary: wording.ListSummary(v.ListResult), Warnings: warnings,
	}
	for i := 0; v.isSweep() && i < len(v.Passes); i++ {
		e.Sweep = append(e.Sweep, publishPass(v.Passes[i]))
	}
	for _, c := range v.Changes {
		e.Changes = append(e.Changes, boundChange{c.Operation, c.Size.Name, c.Size.Value, c.From, c.To, sizesByName(c.Others)})
	}
	return e
}

func publishPass(p *entitle.Pass) listPass {
	published := listPass{
		Sizes: sizesByName(p.Sizes), MinSeconds: p.MinSeconds, Overlapped: p.OverlappedSeconds(), LaunchSeconds: p.LaunchSeconds, Ops: p.Ops, Bytes: p.Bytes,
	}
	for _, s := range p.Steps {
		published.Steps = append(published.Steps, listStep{
			Name: s.Name, Kind: s.Kind, Repeat: s.Repeat, DType: s.Once.DType, Ops: s.Ops, Bytes: s.Bytes, Peak: s.Peak.Rate,
			Link: s.Tightest().Link, LaunchSeconds: s.LaunchSeconds, MinSeconds: s.MinSeconds, Bound: s.Bound(), Tiles: tilesOf(s.Tiles),
		})
	}
	return published
}

func sizesByName(sizes []entitle.Size) map[string]float64 {
	byName := map[string]float64{}
	for _, size := range sizes {
		byName[size.Name] = size.Value
	}
	return byName
}

// records has no row for a total, so that a column adds up to it.
func (v listView) records(add func(...document.Field)) {
	add(document.Header("sizes name kind repeat dtype ops bytes link launch_s min_time_s bound")...)
	for _, p := range v.Passes {
		for _, s := range publishPass(p).Steps {
			add(document.Text(wording.Sizes(p.Swept)), document.Text(s.Name), document.Text(s.Kind), document.Number(s.Repeat),
				document.Text(s.DType), document.Number(s.Ops), document.Number(s.Bytes), document.Text(s.Link),
				document.Number(s.LaunchSeconds), document.Number(s.MinSeconds), document.Text(s.Bound))
		}
	}
}
