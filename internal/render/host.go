package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/published"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// Topology is the view of `ridgeline topology`. It shows exactly what a profile would.
func Topology(host profile.Host) *document.Document {
	facts := hostFacts(&profile.Profile{Host: host})
	return &document.Document{
		Title: cmp.Or(host.Processor, "Topology"),
		Body: func(document.Medium) []document.Block {
			return []document.Block{document.FactTable("Host", facts), cacheTable(host.Topology)}
		},
		Records: func(add func(...document.Field)) {
			add(document.Header("level kind size_bytes line_size_bytes instances threads_each confidence")...)
			for _, c := range host.Topology.Caches {
				add(document.Integer(c.Level), document.Text(c.Kind), document.Integer(c.Size),
					document.Integer(c.LineSize), document.Integer(c.Instances), document.Integer(c.Sharing),
					document.Text(c.Confidence))
			}
		},
		Data: func() (any, error) { return published.TopologyOf(host.Topology), nil },
	}
}

func hostFacts(p *profile.Profile) (facts []document.Fact) {
	add := func(name, value string) { facts = append(facts, document.Fact{Name: name, Value: value}) }
	add("processor", p.Processor)
	add("features", strings.Join(p.Features, " "))
	add("platform", strings.TrimSpace(p.Platform+" "+p.Compiler))
	if t := p.Topology; t != nil {
		add("machine", strings.Join([]string{
			phrase.Count(t.Packages, "package"), phrase.Count(t.Nodes, "NUMA node"),
			phrase.Count(t.Cores(), "core"), phrase.Count(t.Threads, "thread"),
		}, ", "))
		add("classes", coreClasses(t.Classes))
		add("usable", usable(t))
	}
	if len(p.Diagnostics.Runs) > 0 {
		add("measured", time.Unix(0, p.Timestamp).UTC().Format("2006-01-02 15:04 UTC")+", "+rounds(p.Diagnostics))
	}
	return slices.DeleteFunc(facts, func(fact document.Fact) bool { return fact.Value == "" })
}

// coreClasses returns "" where all cores are alike.
func coreClasses(classes []record.CoreClass) string {
	if len(classes) < 2 {
		return ""
	}
	return strings.Join(phrase.Each(classes, func(class record.CoreClass) string {
		return phrase.Count(class.Cores, "core") + " with " + phrase.Count(class.Threads, "thread")
	}), "; ") + " (fastest first)"
}

func usable(t *record.Topology) string {
	text := fmt.Sprintf("%s (CPUs %s)", phrase.Count(t.AllowedCores, "core"), t.Allowed)
	if t.Quota > 0 {
		text += fmt.Sprintf(", a quota of %.3g CPUs", t.Quota)
	}
	if t.AvailableMemory > 0 {
		text += ", " + bytesize.Format(t.AvailableMemory) + " of memory"
	}
	return text
}

func rounds(d profile.Diagnostics) string {
	text := phrase.Count(d.RoundsPlanned, "round")
	if d.Partial {
		text = "partial, " + text + " planned"
	}
	if len(d.Runs) > 1 {
		text += " in " + phrase.Count(len(d.Runs), "run")
	}
	return text
}

func cacheTable(topology *record.Topology) *document.Table {
	t := document.NewTable("Caches",
		document.Words("level", "kind"), document.Numbers("size", "line", "instances", "threads each"),
		document.Words("confidence"))
	if topology == nil {
		return t
	}
	for _, c := range topology.Caches {
		t.Add("L"+strconv.Itoa(c.Level), c.Kind, bytesize.Format(c.Size), bytesize.Format(int64(c.LineSize)),
			strconv.Itoa(c.Instances), strconv.Itoa(c.Sharing), c.Confidence)
	}
	return t
}
