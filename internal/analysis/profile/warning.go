package profile

import (
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Warning is something that distorts a figure, or keeps one out. Each kind is a type in findings.go.
type Warning interface {
	phrase.Finding
	Bearing() Bearing
}

// Bearing is what a warning means for the figures.
type Bearing int

// The bearings.
const (
	Doubt      Bearing = iota // a reason to distrust the whole run
	Distortion                // some figures are not what they seem
	Remark                    // the figures stand
	Gap                       // something has no figure
)

// A warning embeds one of these.
type (
	doubt      struct{}
	distortion struct{}
	remark     struct{}
	gap        struct{}
)

func (doubt) Bearing() Bearing      { return Doubt }
func (doubt) IsDoubt() bool         { return true }
func (distortion) Bearing() Bearing { return Distortion }
func (remark) Bearing() Bearing     { return Remark }
func (gap) Bearing() Bearing        { return Gap }

// Some is the cases that a warning is about.
type Some struct {
	Names []record.Name
	All   bool // they are all of the profile's, and more than one
}

func (s Some) Abridged() []string {
	if s.All {
		return nil
	}
	return phrase.Each(s.Names, record.Name.String)
}

func (s Some) names() []record.Name { return s.Names }

func (s Some) cases() string {
	if s.All {
		return "every case"
	}
	return phrase.Abridge(s.Abridged())
}

// StarvedShare returns the greatest share of the time for which a run's workers lacked their CPUs.
func (p *Profile) StarvedShare() (most float64) {
	for _, note := range p.Diagnostics.Notes {
		most = max(most, record.StarvedShare(note.Sentence()))
	}
	return most
}
