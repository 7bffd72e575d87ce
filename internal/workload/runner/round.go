package runner

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// takeRound runs the package once on every side, and keeps what was finished even if ctx ends.
func (s *Subject) takeRound(ctx context.Context) (err error) {
	defer func() { s.round++ }()
	s.runner.Progress(fmt.Sprintf("round %d: %s", s.round+1, s.ImportPath))
	// Which side goes first is random, so that no periodic noise can favour one.
	sides := slices.DeleteFunc(rand.Perm(len(s.Sides)), func(side int) bool { return !s.Sides[side].canRun() })
	together := len(sides)
	if s.apart {
		together = 1
	}
	var children []*child
	for group := range slices.Chunk(sides, together) {
		if err == nil {
			var led []*child
			led, err = s.lead(ctx, group)
			children = append(children, led...)
		}
	}
	slices.SortFunc(children, func(a, b *child) int { return a.side - b.side })
	children = slices.DeleteFunc(children, func(c *child) bool {
		if c.result == nil && err == nil {
			s.breakDown(c)
		}
		return c.result == nil
	})
	s.record(children, together > 1, err != nil)
	return err
}

// record takes a round's results. If it was cut short, what is missing from them means nothing.
func (s *Subject) record(children []*child, hadCompany, wasCut bool) {
	results := make([]map[string]*sample, len(s.Sides))
	var names []string
	for _, c := range children {
		c.build.keepHeader(c.result.Text)
		var own []string
		own, results[c.side] = c.samples()
		if c.build.begins == nil {
			for _, name := range own {
				switch {
				case s.hasFailed(c.build, name) || !s.isUntried(name):
				case s.owns(name):
					s.add(name).runs[c.side] = true
				default:
					s.scope.disowned = append(s.scope.disowned, name)
				}
			}
		}
		names = append(names, own...)
	}
	for _, c := range children {
		if !wasCut {
			s.account(c, results[c.side], hadCompany)
		}
	}
	if s.recordSuite(children, wasCut) {
		return
	}
	done := map[string]bool{}
	for _, name := range names {
		if b := s.byName[name]; b != nil && !done[name] && (b.keeps || len(b.pairs) == 0) {
			b.keep(results)
		}
		done[name] = true
	}
}

// samples returns a process's results, and their names in order.
func (c *child) samples() (names []string, byName map[string]*sample) {
	visits := map[string]*visit{}
	for _, v := range c.visits {
		if v.end != nil {
			visits[v.name] = v
		}
	}
	byName, seen := map[string]*sample{}, namesakes{}
	for line := range strings.Lines(string(c.result.Text)) {
		fields := strings.Fields(line)
		name, isResult := strings.CutPrefix(fields[0], "Benchmark")
		if !isResult || len(fields) < 4 {
			continue
		}
		name = seen.tellApart(name)
		names, byName[name] = append(names, name), parseSample(fields[1:])
		if v := visits[name]; v != nil {
			byName[name].visit = v
			if len(v.steps) > 0 { // a b.Loop's own count takes in its warm-up and its chunks
				byName[name].iterations = strconv.Itoa(v.last().Iterations)
			}
		}
	}
	return names, byName
}

// keep adds a pair, if every side that may have the benchmark has given a sample.
func (b *Benchmark) keep(results []map[string]*sample) {
	p := &pair{samples: make([]*sample, len(results)), fidelity: whole}
	for side, build := range b.subject.Sides {
		taken := results[side][b.Name]
		mayHave := b.runs[side] || build.canRun() && build.begins == nil && !b.subject.hasFailed(build, b.Name)
		if taken == nil && mayHave {
			return
		}
		if b.runs[side] {
			p.samples[side] = taken
		}
	}
	for side, taken := range p.samples {
		if taken == nil || taken.visit == nil {
			continue
		}
		v := taken.visit
		p.fidelity, p.paused = min(p.fidelity, v.fidelity), p.paused || v.paused
		// A first call that took the full length may have been held up, so the next round looks for b.N again.
		if len(v.steps) > 1 && b.fullIterations[side] == 0 {
			run := v.last()
			b.fullIterations[side] = run.Iterations
			b.fullTime, b.shortTime = min(cmp.Or(b.fullTime, run.Timed), run.Timed), max(b.shortTime, shortLengthOf(run))
		}
	}
	for side, taken := range p.samples {
		if taken != nil && b.subject.runner.OnlyCounts {
			taken.keepOnlyCounts()
		}
		if taken != nil && taken.visit != nil {
			taken.spreadAllocations(b.inFullRun(side))
		}
	}
	if slices.Contains(b.runs, true) {
		b.pairs = append(b.pairs, p)
	}
}

// mostFailures is how often a function's benchmarks may fail before no more is tried. Their names may never repeat.
const mostFailures = 12

// account finds what became of the benchmarks that gave no result.
func (s *Subject) account(c *child, results map[string]*sample, hadCompany bool) {
	excused := false
	for _, failure := range s.failuresOf(c) {
		function := record.FunctionOf(failure.name)
		switch c.build.failuresIn[function]++; {
		case failure.name != "" && c.build.failuresIn[function] > mostFailures && !c.output.ended:
			failure.name = strings.TrimPrefix(function, "Benchmark")
			s.fail(c, failure)
		case c.build.failuresIn[function] <= mostFailures && s.excuse(c, failure, hadCompany):
			excused = true
		default:
			s.fail(c, failure)
		}
	}
	if excused || !c.output.ended {
		return
	}
	if c.build.begins == nil {
		c.build.begins = map[string]bool{}
		for _, v := range c.visits {
			c.build.begins[v.name] = true
		}
		for _, gap := range c.result.Gaps {
			if gap.Package = s.ImportPath; !gap.Failed && s.isUntried(gap.Name) {
				c.build.Gaps = append(c.build.Gaps, gap)
			}
		}
	}
	for _, b := range s.Benchmarks {
		if b.keeps && b.runs[c.side] && results[b.Name] == nil {
			b.runs[c.side] = false
			c.build.Gaps = append(c.build.Gaps, benchtext.Gap{Package: s.ImportPath, Name: b.Name, Reason: record.LostReason})
		}
	}
}

func (b *Build) keepHeader(text []byte) {
	for line := range strings.Lines(string(text)) {
		key, _, _ := strings.Cut(line, " ")
		if slices.Contains([]string{"goos:", "goarch:", "pkg:", "cpu:", "Unit"}, key) && !slices.Contains(b.header, line) {
			b.header = append(b.header, line)
		}
	}
}
