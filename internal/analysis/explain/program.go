package explain

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// program ties the evidence's places to source lines, and to the instructions that were counted.
type program struct {
	recorded *evidence.Program
	arch     string
	limits   tuning.Code
	classes  causes.Classifier
	remarks  map[causes.Frame][]evidence.Remark

	code []*instruction // by site
	// locations is made as it is needed, once the code is known. places leads back, but not from a pseudo-function.
	locations []*causes.Location
	places    map[*causes.Location]*evidence.Place
	bySite    map[site]evidence.PlaceID
	pseudos   map[string]*causes.Location
}

// site is an address in an object.
type site struct {
	object  evidence.ObjectID
	address uint64
}

func siteOf(place *evidence.Place) site { return site{place.Object, place.Address} }

func (s site) compare(other site) int {
	return cmp.Or(cmp.Compare(s.object, other.object), cmp.Compare(s.address, other.address))
}

func (s site) plus(offset int64) site { return site{s.object, s.address + uint64(offset)} }

func newProgram(w *evidence.Workload, limits tuning.Code) *program {
	p := &program{
		recorded: &w.Program, arch: w.Arch, limits: limits, classes: causes.NewClassifier(), remarks: map[causes.Frame][]evidence.Remark{},
		locations: make([]*causes.Location, len(w.Program.Places)), places: map[*causes.Location]*evidence.Place{},
		bySite: map[site]evidence.PlaceID{}, pseudos: map[string]*causes.Location{},
	}
	for _, remark := range w.Remarks {
		frame := w.Program.Frames[remark.Frame]
		p.remarks[frame] = append(p.remarks[frame], remark)
	}
	for id := range w.Program.Places {
		p.bySite[siteOf(&w.Program.Places[id])] = evidence.PlaceID(id)
	}
	return p
}

// indexOf returns that of the counted instruction that holds a site, or pipeline.Nowhere.
func (p *program) indexOf(at site) int {
	i, found := slices.BinarySearchFunc(p.code, at, func(in *instruction, at site) int { return in.site.compare(at) })
	switch {
	case found:
		return i
	case i > 0 && at.compare(p.code[i-1].site.plus(int64(p.code[i-1].Length))) < 0:
		return i - 1
	}
	return pipeline.Nowhere
}

func (p *program) framesOf(place *evidence.Place) []causes.Frame {
	frames := make([]causes.Frame, len(place.Frames))
	for i, id := range place.Frames {
		frames[i] = p.recorded.Frames[id]
	}
	return frames
}

func (p *program) locate(id evidence.PlaceID) *causes.Location {
	if p.locations[id] == nil {
		place := &p.recorded.Places[id]
		l := &causes.Location{Frames: p.framesOf(place), Instruction: p.indexOf(siteOf(place))}
		if l.Instruction != pipeline.Nowhere {
			l.Loop = p.code[l.Instruction].loop
		}
		p.locations[id], p.places[l] = l, place
	}
	return p.locations[id]
}

func (p *program) stackOf(places evidence.Stack) (stack causes.Stack) {
	for _, id := range places {
		stack = append(stack, p.locate(id))
	}
	return stack
}

// objectAt returns the zero one for a pseudo-function.
func (p *program) objectAt(l *causes.Location) evidence.Object {
	if place := p.places[l]; place != nil {
		return p.recorded.Objects[place.Object]
	}
	return evidence.Object{}
}

// pseudo puts on a stack a function that stands for time in which the program's code does not run.
func (p *program) pseudo(function string, callers causes.Stack) causes.Stack {
	if p.pseudos[function] == nil {
		p.pseudos[function] = &causes.Location{Frames: []causes.Frame{{Function: function}}, Instruction: pipeline.Nowhere}
	}
	return append(causes.Stack{p.pseudos[function]}, callers...)
}

// codeOf returns a loop's own instructions, or those of a function that are in no loop.
func (p *program) codeOf(region causes.Region) []*instruction {
	return slices.DeleteFunc(slices.Clone(p.code), func(in *instruction) bool { return in.Region() != region })
}

// declaration returns the position of the function that some instructions are in, or "".
func (p *program) declaration(code []*instruction) string {
	if len(code) == 0 || code[0].entry == 0 {
		return ""
	}
	id, found := p.bySite[site{code[0].site.object, code[0].entry}]
	if !found {
		return ""
	}
	frames := p.locate(id).Frames
	return frames[len(frames)-1].Position()
}

// functionAround returns the instructions of the function that has one.
func (p *program) functionAround(i int) []*instruction {
	start, end := i, i+1
	for start > 0 && p.code[start-1].isBeside(p.code[i]) {
		start--
	}
	for end < len(p.code) && p.code[end].isBeside(p.code[i]) {
		end++
	}
	return p.code[start:end]
}
