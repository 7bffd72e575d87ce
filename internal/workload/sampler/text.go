package sampler

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// sample is one process's result of one benchmark.
type sample struct {
	round  int
	text   string
	nanos  []float64    // its ns/op, if it has that
	chunks *hook.Series // nil without the hook

	// figure holds for one full width, which later probes may correct.
	figure hook.Figure
	width  float64
}

func (s *sample) quiet(width float64) hook.Figure {
	if s.chunks != nil && s.width != width {
		s.figure, s.width = s.chunks.Quiet(width), width
	}
	return s.figure
}

// figures returns one for each sample.
func (s *Subject) figures(b *Benchmark) []hook.Figure {
	width, figures := s.lab.gauge.FullWidth(), make([]hook.Figure, len(b.samples))
	for i, taken := range b.samples {
		figures[i] = taken.quiet(width)
	}
	return hook.WithLumps(figures)
}

// WhyPlain returns why the benchmark can have no quiet figures, or "".
func (s *Subject) WhyPlain(b *Benchmark) string {
	var all []*hook.Series
	for _, taken := range b.samples {
		if taken.chunks != nil {
			all = append(all, taken.chunks)
		}
	}
	switch why := cmp.Or(s.unhooked, b.function.uncut); {
	case b.kernel != "":
		return ""
	case why != "":
		return why
	case len(all) == 0:
		return "it ran where the probe could not see it, such as in another process"
	}
	return hook.WhyPlain(all)
}

// Figures returns the benchmark's times so far, and its quiet cycles.
func (s *Subject) Figures(b *Benchmark) (nanos, cycles []float64) {
	plain := s.WhyPlain(b) != ""
	for i, f := range s.figures(b) {
		if nanos = append(nanos, b.samples[i].nanos...); f.Cycles > 0 && !plain {
			cycles = append(cycles, f.Cycles)
		}
	}
	return nanos, cycles
}

// FastestCycles is as in [hook.Series], for the best of a benchmark's samples.
func (s *Subject) FastestCycles(b *Benchmark) float64 {
	var cycles []float64
	for _, taken := range b.samples {
		if taken.chunks != nil && taken.chunks.FastestCycles() > 0 {
			cycles = append(cycles, taken.chunks.FastestCycles())
		}
	}
	if len(cycles) == 0 || s.WhyPlain(b) != "" {
		return 0
	}
	return slices.Min(cycles)
}

// Attempts is how often a benchmark is run on one layout for the sake of a quiet figure. That
// is cheaper than linking, and it has every run of the same code meet the same layouts.
const Attempts = 3

// LacksQuiet reports whether a benchmark's last sample has no quiet figure, although it could have.
func (s *Subject) LacksQuiet(b *Benchmark) bool {
	width := s.lab.gauge.FullWidth()
	if b.Failed || len(b.samples) == 0 || width == 0 || s.WhyPlain(b) != "" {
		return false
	}
	last := b.samples[len(b.samples)-1]
	return last.chunks != nil && last.quiet(width).Cycles == 0
}

// Plain returns the benchmarks that have no quiet figure, each with the reason.
func (s *Subject) Plain() (all []record.Plain) {
	for _, b := range s.Benchmarks {
		if _, cycles := s.Figures(b); len(cycles) == 0 && len(b.samples) > 0 && !b.Failed && b.kernel == "" {
			why := cmp.Or(s.WhyPlain(b), "the core was never quiet while it ran")
			all = append(all, record.Plain{Benchmark: b.Name, Reason: fmt.Sprintf("%.300s", why)})
		}
	}
	return all
}

// Text returns the package's benchmark text, with the samples from a round on.
func (s *Subject) Text(fromRound int) []byte {
	var results, suite bytes.Buffer
	plain := s.Plain()
	for _, b := range s.Benchmarks {
		before := results.Len()
		for _, line := range s.Lines(b, fromRound) {
			if b.kernel != "" {
				suite.WriteString(line)
			} else {
				results.WriteString(line + "\n")
			}
		}
		i := slices.IndexFunc(plain, func(p record.Plain) bool { return p.Benchmark == b.Name })
		if i >= 0 && results.Len() > before {
			_ = record.Line{Plain: &plain[i]}.Write(&results) // a name too long for the line only loses its reason
		}
	}
	var text []byte
	if fromRound == 0 {
		text = slices.Clone(s.gaps)
	}
	if results.Len() > 0 {
		text = fmt.Appendf(text, "%s%sPASS\n", s.Header(), &results)
	}
	return append(text, suite.Bytes()...)
}

// Lines returns a benchmark's result lines from a round on. For a case of the suite, each is a whole run.
func (s *Subject) Lines(b *Benchmark, fromRound int) (lines []string) {
	probed, figures := s.WhyPlain(b) == "", s.figures(b)
	for i, taken := range b.samples {
		switch {
		case b.Failed || taken.round < fromRound:
		case probed && taken.chunks != nil:
			lines = append(lines, taken.text+quietMetrics(figures[i]))
		default:
			lines = append(lines, taken.text)
		}
	}
	return lines
}

// Header returns the lines that testing prints first, and any Unit lines.
func (s *Subject) Header() string { return strings.Join(s.header, "") }

func quietMetrics(f hook.Figure) string {
	share := fmt.Sprintf("\t%4.2f %s", f.Share, record.QuietShare)
	if f.Cycles == 0 {
		return share
	}
	return fmt.Sprintf("\t%s %s\t%s %s%s",
		digits(f.Cycles), record.QuietCycles, digits(f.Nanoseconds), record.QuietTime, share)
}

// digits writes five, or all the whole ones.
func digits(v float64) string {
	if v >= 1e4 {
		return fmt.Sprintf("%10.0f", v)
	}
	return fmt.Sprintf("%#10.5g", v)
}
