package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
)

//go:embed testdata/subject_test.go
var subject string

func victim(trial int) string {
	names := regexp.MustCompile(`func Benchmark(\w+)`).FindAllStringSubmatch(subject, -1)
	return names[trial%len(names)][1]
}

// edited returns the subject with an unrelated function made longer, and any victim that many percent slower.
func edited(trial int, victim string, percent int) string {
	return strings.NewReplacer("// PADDING", strings.Repeat("x = x*x + 3\n", 1+trial%11),
		"SLOWED", victim, "110", fmt.Sprint(100+percent)).Replace(subject)
}

func write(dir, source string) error {
	return os.WriteFile(filepath.Join(dir, "subject_test.go"), []byte(source), 0o666)
}

func (h *harness) newSubject(ctx context.Context) (dir string, err error) {
	if dir, err = os.MkdirTemp(h.scratch.Dir, "subject"); err != nil {
		return "", err
	}
	err = errors.Join(write(dir, subject),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module subject\n\ngo 1.26\n"), 0o666))
	return dir, errors.Join(err, h.commitAll(ctx, dir))
}

// savedFiles compares each run with the one before, which had another victim.
func (h *harness) savedFiles(ctx context.Context) error {
	dir, err := h.newSubject(ctx)
	if err != nil {
		return err
	}
	var last [2]*analysis.Result
	var caught, alarms [3]int // by the gate on bench's files, the gate on go test's, and benchstat on those
	for trial := range h.slowed + 1 {
		name := victim(trial)
		var now [2]*analysis.Result
		if err := write(dir, edited(trial, name, 10)); err != nil {
			return err
		}
		if now[0], err = runBench(ctx, dir, "."); err != nil {
			return err
		}
		if now[1], err = h.goTest(ctx, dir, "."); err != nil {
			return err
		}
		if trial > 0 {
			sampled, plain := judge(last[0], now[0], "5%"), judge(last[1], now[1], "5%")
			fmt.Fprintf(os.Stderr, "files, %s slowed: flagged %q\n", name, sampled.gate)
			for way, flagged := range [][]string{sampled.gate, plain.gate, plain.benchstat} {
				if slices.Contains(flagged, name) {
					caught[way]++
				}
				if slices.ContainsFunc(flagged, func(other string) bool { return other != name }) {
					alarms[way]++
				}
			}
		}
		last = now
	}
	fmt.Printf("| two files, one benchmark 10%% slower | caught, of %d | another blamed too |\n|---|--:|--:|\n", h.slowed)
	for way, name := range []string{"the gate on `bench`", "the gate on `go test`", "benchstat on `go test`"} {
		fmt.Printf("| %s | %d | %d |\n", name, caught[way], alarms[way])
	}
	return nil
}

// twoCommits samples for a threshold of 2%, and judges the same texts at 5% too.
func (h *harness) twoCommits(ctx context.Context) error {
	dir, err := h.newSubject(ctx)
	if err != nil {
		return err
	}
	var alarms, caught [3]int // by the gate at 5% and at 2%, and by benchstat
	var seconds []float64
	total, slowed := h.harmless+h.slowed, 0
	for trial := range total {
		// The two kinds of run are spread evenly, so that both meet the same neighbours.
		name := ""
		if slowed*total < (trial+1)*h.slowed {
			name, slowed = victim(slowed), slowed+1
		}
		if err := write(dir, edited(trial, name, 3)); err != nil {
			return err
		}
		start := time.Now()
		c, err := gitbench.Run(ctx,
			gitbench.Options{Dir: dir, Range: "HEAD", Thresholds: thresholds("2%"), Progress: func(string) {}})
		if err != nil {
			return err
		}
		seconds = append(seconds, time.Since(start).Seconds())
		usual, tight := judge(c.Sides[0].Result, c.Sides[1].Result, "5%"), judge(c.Sides[0].Result, c.Sides[1].Result, "2%")
		fmt.Fprintf(os.Stderr, "--git, run %d of %d in %.0f s, %q slowed: flagged %q\n",
			trial+1, total, seconds[trial], name, tight.gate)
		for way, flagged := range [][]string{usual.gate, tight.gate, tight.benchstat} {
			failed := len(flagged) > 0 || way == 0 && !usual.passes || way == 1 && !tight.passes
			if name == "" && failed {
				alarms[way]++
			} else if slices.Contains(flagged, name) {
				caught[way]++
			}
		}
	}
	fmt.Printf("| `--git --gate` | false alarms in %d | 3%% slowdowns caught, of %d |\n|---|--:|--:|\n",
		h.harmless, h.slowed)
	for way, name := range []string{"at 5%", "at 2%", "benchstat on the same times"} {
		fmt.Printf("| %s | %d | %d |\n", name, alarms[way], caught[way])
	}
	fmt.Printf("\nA run took %.0f s at the median, and %.0f s at most.\n", stats.Median(seconds), slices.Max(seconds))
	return nil
}
