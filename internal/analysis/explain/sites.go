package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/remedy"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// allocationSite is a line, and what it allocates in an iteration.
type allocationSite struct {
	causes.Frame
	objects, bytes float64
	// kinds starts with the one of most bytes.
	kinds []remedy.Allocation
}

// siteTally adds allocations up by line.
type siteTally struct {
	sites  []*allocationSite
	byLine map[causes.Frame]*allocationSite
}

func (t *siteTally) add(line causes.Frame, a remedy.Allocation) {
	if t.byLine == nil {
		t.byLine = map[causes.Frame]*allocationSite{}
	}
	site := t.byLine[line]
	if site == nil {
		site = &allocationSite{Frame: line}
		t.byLine[line], t.sites = site, append(t.sites, site)
	}
	site.objects += a.Objects
	site.bytes += a.Bytes
	if i := slices.IndexFunc(site.kinds, func(k remedy.Allocation) bool { return k.Called == a.Called && k.Type == a.Type }); i >= 0 {
		site.kinds[i].Objects += a.Objects
		site.kinds[i].Bytes += a.Bytes
	} else {
		site.kinds = append(site.kinds, a)
	}
}

// sorted starts with the site of most bytes.
func (t *siteTally) sorted() []*allocationSite {
	for _, site := range t.sites {
		slices.SortStableFunc(site.kinds, func(a, b remedy.Allocation) int { return cmp.Compare(b.Bytes, a.Bytes) })
	}
	slices.SortStableFunc(t.sites, func(a, b *allocationSite) int { return cmp.Compare(b.bytes, a.bytes) })
	return t.sites
}

func (r *Report) readSites() []*allocationSite {
	if gap := r.Evidence.GapIn(evidence.HeapSampling); gap != nil {
		r.note(NoSites{Why: gap.Reason})
	}
	heap := cmp.Or(r.Evidence.Heap, &evidence.Heap{})
	var sites siteTally
	for _, a := range heap.Allocated {
		blame, iterations := r.stackOf(a.Stack).Blame(), float64(heap.Iterations)
		kind := remedy.Allocation{Called: cmp.Or(blame.Within, a.By), Type: typeOf(a), Objects: a.Objects / iterations, Bytes: a.Bytes / iterations}
		if blame.Within == "" {
			kind.Escape = r.escapeOf(blame, kind)
		}
		sites.add(blame.Frame, kind)
	}
	return sites.sorted()
}

var bytesType = regexp.MustCompile(`\buint8\b`)

// typeOf returns that of what was made, from the runtime's function and the type that it was given.
func typeOf(a evidence.Allocated) string {
	is := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(a.By, "runtime."+prefix) })
	}
	name := fmt.Sprintf("%.80s", bytesType.ReplaceAllString(strings.ReplaceAll(a.Type, "go.shape.", ""), "byte"))
	switch {
	case is("stringtoslicebyte", "concatbyte"):
		return "[]byte"
	case is("stringtoslicerune"):
		return "[]rune"
	case is("concatstring", "slicebytetostring", "slicerunetostring", "intstring", "convTstring"):
		return "string"
	case is("growslice", "makeslice") && name != "":
		return "[]" + name
	case strings.HasPrefix(name, "struct { F uintptr"):
		return remedy.Closure
	}
	return name
}

// escapeOf picks, of the values that the compiler put on the heap at a line, the one that an allocation is of. It gives none if in doubt.
func (p *program) escapeOf(blame causes.Blame, kind remedy.Allocation) record.Decision {
	var possible []record.Decision
	for _, escape := range p.escapesAt(blame) {
		switch likeness(escape.Subject, kind) {
		case certain:
			return escape
		case unknown:
			possible = append(possible, escape)
		}
	}
	if len(possible) == 0 || len(possible) > 1 && !strings.HasPrefix(kind.Called, "runtime.convT") {
		return record.Decision{}
	}
	return possible[0]
}

// match is how well an expression fits an allocation.
type match int

const (
	impossible match = iota
	unknown
	certain
)

// namedType finds the one in an expression that makes an object or a slice.
var namedType = regexp.MustCompile(`^(?:&|new\(|make\(\[\]\*?)(?:\w+\.)*(\w+)`)

func likeness(expression string, kind remedy.Allocation) match {
	by, named := remedy.MakerOf(expression), namedType.FindStringSubmatch(expression)
	isClosure := expression == "func literal"
	switch {
	case kind.Called == "":
		return unknown
	case isClosure != (kind.Type == remedy.Closure), named != nil && kind.Type != "" && !regexp.MustCompile(`\b`+named[1]+`\b`).MatchString(kind.Type) && !isAlias(named[1]):
		return impossible
	case isClosure, by != "" && strings.HasPrefix(kind.Called, by):
		return certain
	case by != "" && by != "runtime.makemap" && by != "runtime.makeslice": // a small one of those is made as an object
		return impossible
	}
	return unknown
}

// isAlias tells the names that the runtime has another for.
func isAlias(name string) bool {
	return name == "rune" || name == "any" || name == "uint8" || name == "struct"
}

// publishSites leaves out those that have next to none of the bytes and of the objects.
func publishSites(sites []*allocationSite) (published []record.AllocationSite) {
	const most, least = 20, 0.002
	var objects, bytes float64
	for _, site := range sites {
		objects += site.objects
		bytes += site.bytes
	}
	for _, site := range sites {
		if len(published) < most && (site.bytes >= least*bytes || site.objects >= least*objects) {
			published = append(published, record.AllocationSite{
				Quoted: causes.Quote(site.Frame), Objects: record.Tidy(site.objects), Bytes: record.Tidy(site.bytes),
				Type: site.kinds[0].Type, Reason: site.kinds[0].Reason(),
			})
		}
	}
	return published
}
