package render

import (
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/analysis/projection"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

func (f figures) jobs() []*projection.Job {
	if f.Elsewhere == nil {
		return nil
	}
	return f.Elsewhere.Jobs
}

// jobBlocks ranks the hosts for each job.
func (f figures) jobBlocks() (blocks []document.Block) {
	for _, job := range f.jobs() {
		blocks = append(blocks,
			&document.List{Title: "On other hosts: " + wording.JobName(job), Items: wording.JobSummary(job)}, offerTable(job))
	}
	return blocks
}

func offerTable(job *projection.Job) *document.Table {
	t := document.NewTable("", document.Numbers("#"), document.Words("host"), document.Numbers("time", "range"), document.Words("it is"),
		document.Numbers("price", "cost", "range of cost"))
	t.Stacks = true
	for _, o := range job.Offers {
		if o.Withheld != "" {
			continue
		}
		rank, time, kind, price, cost, costs := "", phrase.RoughDuration(o.Likely), "estimated", "", "", ""
		if o.Rank > 0 {
			rank = strconv.Itoa(o.Rank)
		}
		if slices.ContainsFunc(job.Offers, func(other projection.Offer) bool { return o.Rank > 0 && other.Rank == o.Rank && other.Host != o.Host }) {
			rank = "=" + rank
		}
		if o.Method == projection.Measured {
			time, kind = phrase.Duration(o.Likely), "measured"
		}
		if o.Price > 0 {
			price, cost, costs = strconv.FormatFloat(o.Price, 'g', -1, 64), wording.Cost(o.Cost.Likely), wording.Cost(o.Cost.Low)+" to "+wording.Cost(o.Cost.High)
		}
		t.Add(rank, o.Host, time, wording.Span(o.Range), kind, price, cost, costs)
	}
	if job.ByCost {
		t.Note = "A price is for an hour, and a cost for a million of the job, one after the other."
	}
	return t.WithoutEmptyColumns()
}

// estimateTable has a row for each workload and host.
func (f figures) estimateTable() *document.Table {
	t := document.NewTable("Estimates for other hosts", document.Numbers("#"), document.Words("workload"), document.Numbers("here"),
		document.Words("host"), document.Numbers("estimate", "range"), document.Words("by"))
	t.Stacks = true
	for i, w := range f.Workloads {
		for _, e := range f.Elsewhere.Of(w) {
			cells := []string{phrase.RoughDuration(e.Likely), wording.Span(e.Range), "its " + string(e.Method)}
			if e.Withheld != "" {
				cells = []string{phrase.None, phrase.None, string(e.Withheld)}
			}
			t.Add(append([]string{strconv.Itoa(i + 1), w.Name, phrase.Duration(w.Nanos), e.Host}, cells...)...)
		}
	}
	return t
}

func (f figures) jobSections() (sections []document.Section) {
	for i, job := range f.jobs() {
		// Costs and times are drawn against the best, since either can be of any size.
		column, best := chart.Column{Axis: chart.Axis{Label: "time, against the best"}}, job.Score(job.Offers[0]).Likely
		if job.ByCost {
			column.Axis.Label = "cost, against the best"
		}
		var hosts []string
		for _, o := range job.Offers {
			if o.Rank == 0 {
				continue
			}
			score := job.Score(o)
			mark := chart.Mark{Value: score.Likely / best, Low: score.Low / best, High: score.High / best, Color: chart.Blue, Shape: chart.Ring}
			if o.Method == projection.Measured {
				mark.Shape = chart.Dot
			}
			hosts = append(hosts, document.Printable(o.Host))
			column.Cells = append(column.Cells, chart.Cell{Marks: []chart.Mark{mark}, Caption: phrase.Rounded(mark.Value, 2) + "×"})
		}
		if len(hosts) < 2 {
			continue
		}
		view := plotted(document.Printable("Hosts for "+wording.JobName(job)), wording.JobSummary(job)[0], &chart.Rows{Labels: hosts, Columns: []chart.Column{column}})
		view.Figure.Legend = []chart.Key{{Label: "measured", Color: chart.Blue, Shape: chart.Dot}, {Label: "estimated", Color: chart.Blue, Shape: chart.Ring}}
		id := "hosts" + strconv.Itoa(i+1)
		view.Pinned, view.ID = true, "ranked-"+id
		sections = append(sections, document.Section{
			ID: id, Heading: "Hosts for " + wording.JobName(job), Views: []document.View{view},
			Reading: "Each line is the range of a host. Where two overlap, the figures cannot tell which host is the better.",
		})
	}
	return sections
}

func summaryOf(r projection.Range) *stats.Summary {
	return &stats.Summary{Median: r.Likely, Interval: &stats.Interval{Low: r.Low, High: r.High}}
}

// estimateRecord gives an estimate's figure, or why there is none, to a record that names its subject.
func estimateRecord(r figureRecord, e projection.Estimate) figureRecord {
	switch {
	case e.Withheld != "":
		r.note = wording.Withheld(e)
	case e.Method == projection.Measured:
		r.unit, r.summary, r.note = "ns/op", summaryOf(e.Range), "measured "+e.Host
	default:
		r.unit, r.summary, r.note = "ns/op", summaryOf(e.Range), "estimate for "+e.Host
	}
	return r
}

func writeEstimates(subject figureRecord, estimates []projection.Estimate, write func(figureRecord)) {
	for _, e := range estimates {
		write(estimateRecord(figureRecord{section: "projection", benchmark: subject.benchmark, origin: subject.origin}, e))
	}
}

func writeJob(job *projection.Job, write func(figureRecord)) {
	for _, o := range job.Offers {
		r := estimateRecord(figureRecord{section: "job", benchmark: wording.JobName(job)}, o.Estimate)
		write(r)
		if o.Cost.Likely > 0 {
			r.unit, r.summary = "cost/million", summaryOf(o.Cost)
			write(r)
		}
	}
}
