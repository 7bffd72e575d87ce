package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
	"github.com/ridgeline-go/ridgeline/report"
)

// HostTables describes the machine and its caches.
func HostTables(p *report.Profile) []*Table {
	return []*Table{hostTable(p), cacheTable(p.Topology)}
}

func hostTable(p *report.Profile) *Table {
	t, meta := &Table{Title: "Host"}, p.Metadata
	t.Add("processor", meta.Processor)
	t.Add("features", strings.Join(meta.Features, " "))
	t.Add("platform", strings.TrimSpace(meta.Platform+" "+meta.Compiler))
	if top := p.Topology; top != nil {
		t.Add("machine", strings.Join([]string{
			Count(top.Packages, "package"), Count(top.Nodes, "NUMA node"), Count(top.Cores, "core"), Count(top.Threads, "thread"),
		}, ", "))
		if len(top.Classes) > 1 {
			var classes []string
			for _, class := range top.Classes {
				classes = append(classes, Count(class.Cores, "core")+" with "+Count(class.Threads, "thread"))
			}
			t.Add("classes", strings.Join(classes, "; ")+" (fastest first)")
		}
		t.Add("usable", usable(top.Usable))
	}
	if d := meta.Diagnostics; len(d.Runs) > 0 {
		rounds := Count(d.RoundsPlanned, "round")
		if d.Partial {
			rounds = "partial, " + rounds + " planned"
		}
		if len(d.Runs) > 1 {
			rounds += " in " + Count(len(d.Runs), "run")
		}
		t.Add("measured", time.Unix(0, meta.Timestamp).UTC().Format("2006-01-02 15:04 UTC")+", "+rounds)
	}
	t.Rows = slices.DeleteFunc(t.Rows, func(row []string) bool { return row[1] == "" })
	return t
}

func usable(u report.Usable) string {
	text := fmt.Sprintf("%s (CPUs %s)", Count(u.Cores, "core"), cpulist.List(u.CPUs))
	if u.Quota != nil {
		text += fmt.Sprintf(", a quota of %.3g CPUs", *u.Quota)
	}
	if u.Memory > 0 {
		text += ", " + bytesize.Format(u.Memory) + " of memory"
	}
	return text
}

func cacheTable(top *report.Topology) *Table {
	t := &Table{Title: "Caches", Columns: []string{"level", "kind", ">size", ">line", ">instances", ">threads each", "confidence"}}
	if top == nil {
		return t
	}
	for _, c := range top.Caches {
		t.Add("L"+strconv.Itoa(c.Level), c.Kind, bytesize.Format(c.Size), bytesize.Format(int64(c.LineSize)),
			strconv.Itoa(c.Instances), strconv.Itoa(c.Sharing), c.Confidence)
	}
	return t
}
