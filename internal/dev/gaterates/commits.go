package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/gate"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// trial is one run of the gate on two commits.
type trial struct {
	name    string // of its texts
	subject *subject
	pattern string
	edit    edit
	victim  benchmark
}

// gated is what a trial gave.
type gated struct {
	*compare.Comparison
	seconds float64 // after the builds
}

// gateCommits leaves out the survey of a regression, which comes after the verdict.
func (h *harness) gateCommits(ctx context.Context, t trial, threshold string) (g gated, err error) {
	if t.subject.pkg == "" {
		t.subject.pkg, err = t.subject.prepare()
		if err := errors.Join(err, t.subject.apply(t.subject.pkg, edit{}), h.commit(ctx, t.subject)); err != nil {
			return g, err
		}
	}
	var result gate.Result
	seconds, err := h.kept(t.name+"/seconds", func() (string, error) {
		var start time.Time
		options := runner.Options{Dir: t.subject.dir, TestFlags: []string{"-bench=" + t.pattern}, Progress: func(message string) {
			if start.IsZero() && strings.HasPrefix(message, "round") {
				start = time.Now()
			}
		}}
		rules := []record.Rule{{Kind: record.ThresholdRule, Text: threshold}}
		if err = t.subject.apply(t.subject.pkg, t.edit); err == nil {
			result, err = gate.Run(ctx, gate.Options{Options: gitbench.Options{Options: options, Range: "HEAD", Rules: rules}})
		}
		return fmt.Sprint(time.Since(start).Seconds()), errors.Join(append(result.Failures, err)...)
	})
	if err != nil {
		return g, err
	}
	var texts [2]string
	for side, name := range []string{"/base.txt", "/head.txt"} {
		if texts[side], err = h.kept(t.name+name, func() (string, error) { return string(result.Texts[side]), nil }); err != nil {
			return g, err
		}
	}
	if g.seconds, err = strconv.ParseFloat(strings.TrimSpace(seconds), 64); err == nil {
		g.Comparison, err = gateTexts(texts[0], texts[1], threshold)
	}
	if err == nil {
		fmt.Fprintf(os.Stderr, "%s, %s: %s in %.0f s;%s\n", t.name, t.victim.name, g.Gate.Status, g.seconds, g.describe())
	}
	return g, err
}

func (g gated) describe() (text string) {
	for _, c := range g.Changes() {
		if c.Shift != nil && (c.Unit == record.TimeUnit || c.Verdict != compare.Unchanged && c.Unit != record.RateUnit) {
			text += fmt.Sprintf(" %s %+.1f%% %s (%s, %d);", c.Name, 100*c.Shift.Change, c.Unit, c.Verdict, len(c.Samples))
		}
	}
	return text
}

// timeOf returns the verdict on a benchmark's time. More allocations alone do not count as catching it.
func (g gated) timeOf(b benchmark) compare.Verdict {
	for _, c := range g.Changes() {
		if c.Name == b.name && c.Unit == record.TimeUnit {
			return c.Verdict
		}
	}
	return ""
}

// trials spreads the kinds evenly, so that all meet the same neighbours.
func (h *harness) trials() (trials []trial) {
	var all, allocating []trial
	for _, s := range h.packages {
		for _, b := range s.benchmarks {
			if all = append(all, trial{subject: s, pattern: s.pattern(), victim: b}); b.allocates {
				allocating = append(allocating, all[len(all)-1])
			}
		}
	}
	packages := slices.DeleteFunc(slices.Clone(h.packages), func(s *subject) bool { return len(s.benchmarks) == 0 })
	for i, slowed := 0, 0; i < h.harmless || slowed < h.slowed; i++ {
		if s := packages[i%len(packages)]; i < h.harmless {
			trials = append(trials, trial{name: fmt.Sprint("harmless", i), subject: s, pattern: s.pattern(), edit: edit{padding: 1 + i%11}})
		}
		if slowed*h.harmless <= i*h.slowed && slowed < h.slowed {
			work, collector := all[slowed%len(all)], allocating[slowed%len(allocating)]
			work.name, work.edit = fmt.Sprint("work", slowed), edit{padding: 1 + i%11, moreWork: work.victim.function}
			collector.name, collector.edit = fmt.Sprint("collector", slowed), edit{padding: 1 + i%11, collectsMore: true}
			collector.pattern = gotest.Only(collector.victim.name)
			trials, slowed = append(trials, work, collector), slowed+1
		}
	}
	return trials
}

// twoCommits counts the errors of `--git --gate --threshold 2%`.
func (h *harness) twoCommits(ctx context.Context) error {
	type tally struct{ runs, fails, unknown, caught, wrongSign int }
	var harmless, work, workAllocating, collector tally
	var seconds []float64
	for _, t := range h.trials() {
		g, err := h.gateCommits(ctx, t, "2%")
		if err != nil {
			return err
		}
		kind := &harmless
		switch {
		case t.edit.collectsMore:
			kind = &collector
		case t.edit.moreWork != "" && t.victim.allocates:
			kind = &workAllocating
		case t.edit.moreWork != "":
			kind = &work
		}
		for counter, holds := range map[*int]bool{
			&kind.runs: true, &kind.fails: g.Gate.Status == compare.Fail, &kind.unknown: g.Gate.Status == compare.Unknown,
			&kind.caught: g.timeOf(t.victim) == compare.Regression, &kind.wrongSign: g.timeOf(t.victim) == compare.Improvement,
		} {
			if holds {
				*counter++
			}
		}
		seconds = append(seconds, g.seconds)
	}
	fmt.Println("| `--git --gate --threshold 2%` | runs | exit 1 | exit 2 | its time a regression | an improvement |\n|---|--:|--:|--:|--:|--:|")
	for i, kind := range []tally{harmless, work, workAllocating, collector} {
		name := []string{"an unrelated edit", "4% more work", "the same in code that allocates", "GOGC halved"}[i]
		fmt.Printf("| %s | %d | %d | %d | %d | %d |\n", name, kind.runs, kind.fails, kind.unknown, kind.caught, kind.wrongSign)
	}
	fmt.Printf("\nA run took %.0f s at the median, and %.0f s at most.\n", stats.Median(seconds), slices.Max(seconds))
	return nil
}

// tenBenchmarks times the verdict on a package of ten, after an unrelated edit.
func (h *harness) tenBenchmarks(ctx context.Context) error {
	fmt.Println("| ten benchmarks | threshold | gate | seconds after the builds |\n|---|--:|---|--:|")
	for i, s := range h.packages {
		for _, threshold := range []string{"5%", "2%"} {
			if s.ten == "" {
				continue
			}
			t := trial{name: fmt.Sprint("ten", i, "-", threshold), subject: s, pattern: s.ten, edit: edit{padding: 3}}
			g, err := h.gateCommits(ctx, t, threshold)
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %s | %s | %.0f |\n", s.module, threshold, g.Gate.Status, g.seconds)
		}
	}
	return nil
}
