package render

import (
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// delivered says so after a heading, where there are quiet figures too.
func (f figures) delivered(heading string) string {
	if f.WasProbed() {
		return heading + ", delivered"
	}
	return heading
}

// labelled says after some text which kind of figure a case is, where there are both.
func (f figures) labelled(text string, c *profile.Case) string {
	if c.IsQuiet {
		return text + ", quiet"
	}
	return f.delivered(text)
}

// fewSamples explains the mark of [marked].
const fewSamples = "A figure with * has under 6 samples, and so no interval."

// marked writes a case's median for a chart, which has no room for its interval.
func marked(c *profile.Case) string {
	if c.Interval == nil {
		return phrase.Measured(&c.Summary) + "*"
	}
	return phrase.Measured(&c.Summary)
}

// withUnit writes a case's median for a sentence.
func withUnit(c *profile.Case, unit string) string {
	return strings.TrimSuffix(phrase.Measured(&c.Summary)+" "+unit+" "+phrase.Spread(&c.Summary), " "+phrase.None)
}

// ridgeText has two digits, since a ridge has the errors of two figures.
func ridgeText(opsPerByte float64) string { return phrase.Rounded(opsPerByte, 2) }

// timeText writes the time that a workload is placed by.
func timeText(w *placement.Workload) string {
	switch {
	case w.Measure.IsOfHeap():
		return phrase.Bytes(w.AllocatedBytes)
	case w.Quiet:
		return phrase.Duration(w.Nanos) + ", quiet"
	}
	return orNone(w.Nanos, phrase.Duration)
}

func summariesOf(cases []*profile.Case) (all []*stats.Summary) {
	for _, c := range cases {
		all = append(all, &c.Summary)
	}
	return all
}
