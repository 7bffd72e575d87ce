package projection

import (
	"cmp"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Job is a run of a model, or one iteration of each of some benchmarks.
type Job struct {
	// Model is nil for benchmarks.
	Model     *inference.Model
	Workloads []*placement.Workload
	// Offers has one for each host and one for [Here], the best first.
	Offers []Offer
	// ByCost says that they are ranked by that, and not by time.
	ByCost bool
}

// Offer is what a job takes on one host.
type Offer struct {
	Estimate
	// Price is for an hour, and Cost for a million of the job. They are 0 without a price.
	Price float64
	Cost  Range
	// Rank is 1 more than the number of hosts whose whole range is better. It is 0 for one that cannot be ranked.
	Rank int
	// Ties has the hosts whose ranges overlap its own.
	Ties []string
}

// add leaves a job without an estimate if any of its parts has none.
func (e *Estimate) add(part Estimate, times float64) {
	e.Range, e.Withheld = e.plus(part.scaled(times)), cmp.Or(e.Withheld, part.Withheld)
	if e.Withheld != 0 {
		e.Range = Range{}
	}
}

func (r *Result) jobOfModel(m *inference.Model) *Job {
	// The nodes' own noise mostly cancels, so a run has that of the runs.
	noise := noiseOf(new(stats.Summarize(m.RunNanos)))
	job := &Job{Model: m, Offers: []Offer{{Estimate: Estimate{Host: Here, Range: noise.scaled(m.Total.Nanos), Method: Measured}}}}
	for i, host := range r.Hosts {
		var total Estimate
		for _, n := range m.Nodes {
			total.add(r.nodes[m][i](n), n.Calls*n.Nanos)
		}
		total.Host, total.Range = host.Label, total.times(noise)
		job.Offers = append(job.Offers, Offer{Estimate: total})
	}
	return job
}

func (r *Result) jobOfWorkloads(workloads []*placement.Workload) *Job {
	job := &Job{Workloads: workloads, Offers: []Offer{{Estimate: Estimate{Host: Here, Method: Measured}}}}
	for _, host := range r.Hosts {
		job.Offers = append(job.Offers, Offer{Estimate: Estimate{Host: host.Label}})
	}
	for _, w := range workloads {
		job.Offers[0].add(Estimate{Range: timeOf(w)}, 1)
		for i, estimate := range r.Workloads[w] {
			job.Offers[1+i].add(estimate, 1)
		}
	}
	return job
}

// Score returns what an offer is ranked by, which is zero if it cannot be.
func (j *Job) Score(o Offer) Range {
	if j.ByCost {
		return o.Cost
	}
	return o.Range
}

func (j *Job) rank(prices map[string]float64) {
	const jobs = 1e6
	j.ByCost = len(prices) > 0
	for i := range j.Offers {
		o := &j.Offers[i]
		o.Price = prices[o.Host]
		o.Cost = o.scaled(jobs * o.Price / float64(time.Hour))
	}
	isRanked := func(o Offer) bool { return j.Score(o).Likely > 0 }
	for i := range j.Offers {
		o := &j.Offers[i]
		if !isRanked(*o) {
			continue
		}
		o.Rank = 1
		for k, other := range j.Offers {
			switch own, theirs := j.Score(*o), j.Score(other); {
			case k == i || !isRanked(other) || own.High < theirs.Low:
			case theirs.High < own.Low:
				o.Rank++
			default:
				o.Ties = append(o.Ties, other.Host)
			}
		}
	}
	slices.SortStableFunc(j.Offers, func(a, b Offer) int {
		unranked := len(j.Offers) + 1
		return cmp.Or(cmp.Or(a.Rank, unranked)-cmp.Or(b.Rank, unranked), cmp.Compare(j.Score(a).Likely, j.Score(b).Likely))
	})
}
