package runner

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Facts returns what the first line of a side's text says of how it was taken.
func Facts(subjects []*Subject, side int) record.Sampling {
	var versions []string
	for _, s := range subjects {
		if build := s.Sides[side]; build != nil && build.GoVersion != "" {
			versions = append(versions, build.GoVersion)
		}
	}
	slices.Sort(versions)
	return record.Sampling{Method: record.WholeRuns, Compiler: strings.Join(slices.Compact(versions), ", ")}
}

// Failures quotes what failed on a side.
func Failures(subjects []*Subject, side int) (failures []error) {
	for _, s := range subjects {
		if build := s.Sides[side]; build != nil {
			failures = append(failures, build.Failures...)
		}
	}
	return failures
}

// Text returns a side's benchmark text, with at most that many lines of each benchmark unless that is 0.
func Text(subjects []*Subject, side, mostLines int) []byte {
	var text bytes.Buffer
	for _, s := range subjects {
		if build := s.Sides[side]; build != nil {
			text.Write(s.Omissions(side))
			s.writeResults(&text, side, mostLines)
			text.Write(bytes.Join(build.suite.texts, nil))
		}
	}
	return text.Bytes()
}

// Omissions returns the benchmark text that names what a side has no result of.
func (s *Subject) Omissions(side int) (text []byte) {
	build := s.Sides[side]
	for _, gap := range build.Gaps {
		text = gap.Append(text)
	}
	switch {
	case build.unbuilt:
		text = fmt.Appendf(text, "FAIL\t%s [build failed]\n", s.ImportPath)
	case build.broken:
		text = fmt.Appendf(text, "FAIL\t%s [setup failed]\n", s.ImportPath)
	case build.begins == nil && s.scope == nil || build.suite.pins != nil && len(build.suite.texts) == 0:
		text = fmt.Appendf(text, "FAIL\t%s [stopped before every benchmark had run]\n", s.ImportPath)
	}
	for _, b := range s.Benchmarks {
		if b.runs[side] && len(b.accepted()) == 0 && !s.isSuite() {
			const why = "the run was stopped before it had a sample"
			text = benchtext.Gap{Package: s.ImportPath, Name: b.Name, Reason: why, Failed: true}.Append(text)
		}
	}
	return text
}

func (s *Subject) writeResults(text *bytes.Buffer, side, mostLines int) {
	var results bytes.Buffer
	for _, b := range s.Benchmarks {
		lines := b.Lines(side)
		if mostLines > 0 {
			lines = lines[:min(len(lines), mostLines)]
		}
		for _, line := range lines {
			results.WriteString(line + "\n")
		}
		isQuiet := func(line string) bool { return strings.Contains(line, string(record.QuietCycles)) }
		if s.runner.Probes && len(lines) > 0 && !slices.ContainsFunc(lines, isQuiet) {
			why := cmp.Or(b.WhyPlain(side), "the core was never quiet while it ran")
			// A name too long for the line only loses its reason.
			_ = record.Line{Plain: &record.Plain{Benchmark: b.Name, Reason: fmt.Sprintf("%.300s", why)}}.Write(&results)
		}
	}
	if results.Len() > 0 {
		fmt.Fprintf(text, "%s%sPASS\n", s.Sides[side].Header(), &results)
	}
}

// Header returns the lines that testing prints first, and any Unit lines.
func (b *Build) Header() string { return strings.Join(b.header, "") }

// Lines returns a side's result lines.
func (b *Benchmark) Lines(side int) (lines []string) {
	if !b.runs[side] {
		return nil
	}
	pairs := b.accepted()
	onceUnits := slices.DeleteFunc([]string{record.OnceUnit(record.BytesUnit), record.OnceUnit(record.AllocsUnit)},
		func(unit string) bool {
			return !slices.ContainsFunc(pairs, func(p *pair) bool { return p.samples[side].value(unit) > 0 })
		})
	probed, fullWidth := b.subject.runner.Probes && b.WhyPlain(side) == "", b.subject.runner.gauge.FullWidth()
	for _, p := range pairs {
		s := p.samples[side]
		line := "Benchmark" + b.Name + " " + s.line(onceUnits)
		if probed && s.whyPlain() == "" {
			line += s.quietFigure(fullWidth).String()
		}
		lines = append(lines, line)
	}
	return lines
}

// String returns the end of a result line.
func (f quietFigure) String() string {
	share := fmt.Sprintf("\t%4.2f %s", f.share, record.QuietShare)
	if f.cycles == 0 {
		return share
	}
	return fmt.Sprintf("\t%s %s\t%s %s%s", digits(f.cycles), record.QuietCycles, digits(f.nanoseconds), record.QuietTime, share)
}

// digits writes five, or all the whole ones.
func digits(v float64) string {
	if v >= 1e4 {
		return fmt.Sprintf("%10.0f", v)
	}
	return fmt.Sprintf("%#10.5g", v)
}
