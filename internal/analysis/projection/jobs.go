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
	// Rank is the same for hosts that a chain of ties joins. It is 0 for one that cannot be ranked.
	Rank int
	// Ties has the hosts whose ranges overlap its own.
	Ties []string
}

// add leaves a job without an estimate if any of its parts has none.
func (e *Estimate) add(part Estimate, times float64) {
	e.Range, e.Withheld = e.plus(part.scaled(times)), cmp.Or(e.Withheld, part.Withheld)
	if e.Withheld != "" {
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
			total.add(r.nodes[m][i](n).on(host, exactly(n.Nanos)), n.Calls)
		}
		if total.Withheld == "" && m.Total.Ruled < m.Total.Nanos/2 {
			total = Estimate{Withheld: MostlyUnknown}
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
	ranked := slices.DeleteFunc(slices.Clone(j.Offers), func(o Offer) bool { return j.Score(o).Likely == 0 })
	slices.SortStableFunc(ranked, func(a, b Offer) int { return cmp.Compare(j.Score(a).Low, j.Score(b).Low) })
	rank, reach := 0, 0.0
	for i := range ranked {
		o, own := &ranked[i], j.Score(ranked[i])
		if own.Low > reach {
			rank = i + 1
		}
		o.Rank, reach = rank, max(reach, own.High)
		for k, other := range ranked {
			if theirs := j.Score(other); k != i && theirs.Low <= own.High && own.Low <= theirs.High {
				o.Ties = append(o.Ties, other.Host)
			}
		}
	}
	slices.SortStableFunc(ranked, func(a, b Offer) int { return cmp.Compare(j.Score(a).Likely, j.Score(b).Likely) })
	j.Offers = slices.Concat(ranked, slices.DeleteFunc(j.Offers, func(o Offer) bool { return j.Score(o).Likely > 0 }))
}
