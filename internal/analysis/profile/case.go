package profile

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Case is the figure of one of the suite's benchmarks: what the host delivered.
type Case struct {
	Name record.Name
	stats.Summary
	// Second is in Name.SecondUnit, and nil if that was not measured.
	Second *stats.Summary
	// Setup is nil if the text has lost its host facts.
	Setup *Setup

	// Quiet is the same case in the chunks in which its cores ran nothing else, or nil.
	Quiet *Case
	// IsQuiet says that it is itself such a figure.
	IsQuiet bool
	// QuietShares holds each sample's share of such chunks. It is empty if none was probed.
	QuietShares []float64
}

// Setup is how a case was measured.
type Setup struct {
	record.Case
	Timer string
}

// Workers returns how many there were.
func (s *Setup) Workers() int { return len(s.CPUs) }

// Series is a case's samples in each of its units. Only some samples have quiet figures.
type Series struct {
	Main, Second         []float64
	Quiet, QuietPerCycle []float64
	QuietShares          []float64
}

// NewCase works out the statistics of the samples.
func NewCase(name record.Name, setup *Setup, s Series) *Case {
	c := &Case{Name: name, Summary: stats.Summarize(s.Main), Setup: setup, QuietShares: s.QuietShares}
	if len(s.Second) > 0 {
		c.Second = new(stats.Summarize(s.Second))
	}
	if len(s.Quiet) > 0 {
		c.Quiet = NewCase(name, setup, Series{Main: s.Quiet, Second: s.QuietPerCycle})
		c.Quiet.IsQuiet = true
	}
	return c
}

// Series is the inverse of NewCase.
func (c *Case) Series() Series {
	s := Series{Main: c.Samples, QuietShares: c.QuietShares}
	if c.Second != nil {
		s.Second = c.Second.Samples
	}
	if c.Quiet != nil {
		quiet := c.Quiet.Series()
		s.Quiet, s.QuietPerCycle = quiet.Main, quiet.Second
	}
	return s
}

func (s Series) followedBy(more Series) Series {
	return Series{
		Main: slices.Concat(s.Main, more.Main), Second: slices.Concat(s.Second, more.Second),
		Quiet: slices.Concat(s.Quiet, more.Quiet), QuietPerCycle: slices.Concat(s.QuietPerCycle, more.QuietPerCycle),
		QuietShares: slices.Concat(s.QuietShares, more.QuietShares),
	}
}

// ByUnit yields the case's figures, the delivered ones first.
func (c *Case) ByUnit(yield func(record.Unit, *stats.Summary) bool) {
	if !yield(c.Name.Unit(), &c.Summary) || c.Second != nil && !yield(c.Name.SecondUnit(), c.Second) || c.Quiet == nil {
		return
	}
	c.Quiet.ByUnit(func(unit record.Unit, s *stats.Summary) bool { return yield(unit.Quiet(), s) })
}

// QuietShare is the share of all the case's time that was quiet. The case must have been probed.
func (c *Case) QuietShare() float64 { return stat.Mean(c.QuietShares, nil) }

// AtBest returns the quiet figure where there is one, and else the delivered one. c may be nil.
func (c *Case) AtBest() *Case {
	if c != nil && c.Quiet != nil {
		return c.Quiet
	}
	return c
}

// Over returns how many times as great its figure is as another case's.
func (c *Case) Over(other *Case) stats.Figure { return c.Figure().Over(other.Figure()) }
