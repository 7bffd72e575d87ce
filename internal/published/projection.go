package published

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/projection"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// Projection is an estimate of a time on a host, with its range.
type Projection struct {
	Host  string  `json:"host"`
	Nanos float64 `json:"ns_per_op"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Estimate is false only for a job on the host that it ran on.
	Estimate bool `json:"estimate"`
	// Method is "roofs", "evidence", "causes" or "core" for a workload.
	Method string `json:"method,omitempty"`
}

// Job is a run of a model, or one iteration of each benchmark, on several hosts.
type Job struct {
	Name string `json:"name"`
	// RankedBy is "cost" or "time".
	RankedBy string `json:"ranked_by"`
	// Hosts starts with the best. The one that it ran on is "here".
	Hosts []Offer `json:"hosts"`
	// Summary gives the verdict, and then why any host is missing.
	Summary []string `json:"summary"`
}

// Offer is what a job takes on one host.
type Offer struct {
	Projection
	// Price is for an hour, and the costs are for a million of the job. They are 0 without a price.
	Price    float64 `json:"price,omitempty"`
	Cost     float64 `json:"cost_per_million,omitempty"`
	CostLow  float64 `json:"cost_low,omitempty"`
	CostHigh float64 `json:"cost_high,omitempty"`
	// Rank is the same for hosts that a chain of ties joins, and 0 without a price where others have one.
	Rank int `json:"rank,omitempty"`
	// TiedWith has the hosts whose ranges overlap its own.
	TiedWith []string `json:"tied_with,omitempty"`
}

func publishEstimate(e projection.Estimate) Projection {
	return Projection{e.Host, e.Likely, e.Low, e.High, e.Method != projection.Measured, string(e.Method)}
}

func (w *Workload) project(estimates []projection.Estimate) {
	for _, e := range estimates {
		if e.Withheld == "" {
			w.Projections = append(w.Projections, publishEstimate(e))
		} else {
			w.Notes = append(w.Notes, wording.Withheld(e))
		}
	}
}

func publishJob(j *projection.Job) *Job {
	job := &Job{Name: wording.JobName(j), RankedBy: "time", Hosts: []Offer{}, Summary: wording.JobSummary(j)}
	if j.ByCost {
		job.RankedBy = "cost"
	}
	for _, o := range j.Offers {
		if o.Withheld == "" {
			job.Hosts = append(job.Hosts, Offer{publishEstimate(o.Estimate), o.Price, o.Cost.Likely, o.Cost.Low, o.Cost.High, o.Rank, o.Ties})
		}
	}
	return job
}
