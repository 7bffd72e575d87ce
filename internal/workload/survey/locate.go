package survey

import (
	"errors"
	"runtime"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// program ties addresses to source lines, and to the instructions that were counted.
type program struct {
	*symbols.Table
	isOwn func(object string, frame causes.Frame) bool

	code      []*instruction // by site
	locations map[locationKey]*causes.Location
}

// locationKey has the line too, since a dump of goroutines gives no addresses.
type locationKey struct {
	symbols.Site
	innermost causes.Frame
}

func newProgram(table *symbols.Table, isOwn func(string, causes.Frame) bool) *program {
	return &program{Table: table, isOwn: isOwn, locations: map[locationKey]*causes.Location{}}
}

func (p *program) classify(at symbols.Site) (instr.Class, error) {
	switch code := p.Code(at); {
	case code == nil:
		return instr.Class{}, errors.New("code that is in no file")
	case runtime.GOARCH == "arm64":
		return instr.ARM64(code)
	default:
		return instr.X86(code)
	}
}

// indexOf returns that of the counted instruction that holds a site, or pipeline.Nowhere.
func (p *program) indexOf(at symbols.Site) int {
	i, found := slices.BinarySearchFunc(p.code, at,
		func(in *instruction, at symbols.Site) int { return in.site.Compare(at) })
	switch {
	case found:
		return i
	case i > 0 && at.Compare(p.code[i-1].site.Plus(int64(p.code[i-1].Length))) < 0:
		return i - 1
	}
	return pipeline.Nowhere
}

// locate finds a site's lines in its file.
func (p *program) locate(at symbols.Site) *causes.Location {
	key := locationKey{Site: at}
	if p.locations[key] == nil {
		p.locations[key] = p.newLocation(at, p.Frames(at))
	}
	return p.locations[key]
}

// locateLines is for a site whose lines the program itself has told.
func (p *program) locateLines(at symbols.Site, frames []causes.Frame) *causes.Location {
	key := locationKey{at, frames[0]}
	if p.locations[key] == nil {
		p.locations[key] = p.newLocation(at, frames)
	}
	return p.locations[key]
}

func (p *program) newLocation(at symbols.Site, frames []causes.Frame) *causes.Location {
	for i := range frames {
		frames[i].Own = p.isOwn(at.Object, frames[i])
	}
	l := &causes.Location{Object: at.Object, Address: at.Address, Frames: frames, Instruction: p.indexOf(at)}
	if l.Instruction != pipeline.Nowhere {
		l.Loop = p.code[l.Instruction].loop
	}
	return l
}
