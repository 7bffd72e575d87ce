package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/report"
)

// Host holds what a side says of its machine, by fact. What it does not say is absent.
type Host map[string]string

const (
	compilerFact = "compiler" // no part of the machine, so the gate allows it to differ
	procsFact    = "GOMAXPROCS"
)

// Facts returns the keys that a Host can have.
func Facts() []string {
	return []string{"processor", "platform", "features", "cores", "caches", "usable cores", procsFact, compilerFact}
}

func (c *Comparison) describeHosts(names suffixes) {
	for i, side := range c.Sides {
		p := side.Profile
		processors := map[string]bool{p.Metadata.Processor: true}
		for _, b := range p.Benchmarks {
			processors[b.Processor] = true
		}
		procs := map[string]bool{}
		for _, suffix := range names[i] {
			procs[strings.TrimPrefix(suffix, "-")] = true
		}
		h := Host{
			"processor": listed(processors), "platform": p.Metadata.Platform, "features": strings.Join(p.Metadata.Features, " "),
			compilerFact: p.Metadata.Compiler, procsFact: listed(procs),
		}
		// go test adds no suffix at GOMAXPROCS=1.
		if h[procsFact] == "" && len(p.Benchmarks) > 0 && !slices.ContainsFunc(p.Benchmarks, hasSuffix) {
			h[procsFact] = "1"
		}
		if t := p.Topology; t != nil {
			var caches []string
			for _, cache := range t.Caches {
				if cache.Kind != "instruction" {
					caches = append(caches, fmt.Sprintf("L%d %d × %s", cache.Level, cache.Instances, bytesize.Format(cache.Size)))
				}
			}
			h["cores"], h["caches"] = fmt.Sprintf("%d (%d threads)", t.Cores, t.Threads), strings.Join(caches, ", ")
			h["usable cores"] = fmt.Sprint(t.Usable.Cores)
		}
		maps.DeleteFunc(h, func(_, value string) bool { return value == "" })
		side.Host = h
	}
	for _, fact := range Facts() {
		values := map[string]bool{}
		for _, side := range c.Sides {
			values[side.Host[fact]] = true
		}
		if delete(values, ""); len(values) > 1 {
			c.HostDifferences = append(c.HostDifferences, fact)
		}
	}
}

func hasSuffix(b *report.Benchmark) bool {
	_, suffix := benchtext.SplitProcs(b.Name)
	return suffix != ""
}

func listed(set map[string]bool) string {
	delete(set, "")
	return strings.Join(slices.Sorted(maps.Keys(set)), "; ")
}
