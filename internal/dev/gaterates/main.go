// Gaterates measures how often the gate is wrong on this machine, beside plain
// benchstat on the same samples, and prints a Markdown table.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

//go:embed testdata/subject_test.go
var subject string

func main() {
	harmless := flag.Int("harmless", 50, "runs with no change, or with an edit to an unrelated function")
	slowed := flag.Int("slowed", 20, "runs with one benchmark a tenth slower")
	flag.Parse()
	if err := run(context.Background(), *harmless, *slowed); err != nil {
		fmt.Fprintln(os.Stderr, "gaterates:", err)
		os.Exit(2)
	}
}

// modes are the ways to judge a change, in the order of trial's results.
func modes() []string {
	return []string{
		"`--git --gate`", "benchstat on those samples", "`--gate` on saved files",
		"benchstat on those files",
	}
}

func run(ctx context.Context, harmless, slowed int) error {
	dir, err := os.MkdirTemp("", "gaterates-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(write(dir, subject),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module subject\n\ngo 1.26\n"), 0o666)); err != nil {
		return err
	}
	for _, args := range []string{
		"init -q", "add .",
		"-c user.name=gaterates -c user.email=gaterates@example.com commit -qm base",
	} {
		if _, err := output(ctx, dir, "git "+args); err != nil {
			return err
		}
	}
	names := regexp.MustCompile(`func Benchmark(\w+)`).FindAllStringSubmatch(subject, -1)
	alarms, caught := make([]int, len(modes())), make([]int, len(modes()))
	start, total := time.Now(), harmless+slowed
	for i, done := 0, 0; i < total; i++ {
		// The two kinds of run are spread evenly, so that both meet the same weather.
		victim, source := "", strings.Replace(subject, "// PADDING", strings.Repeat("x = x*x + 3\n", i%2*(1+i%11)), 1)
		if done*total < i*slowed+slowed && done < slowed {
			victim, done = names[done%len(names)][1], done+1
			source = strings.Replace(subject, "SLOWED", victim, 1)
		}
		flagged, err := trial(ctx, dir, source)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "run %d of %d, slowed %q: flagged %q\n", i+1, total, victim, flagged)
		for mode, found := range flagged {
			if victim == "" && len(found) > 0 {
				alarms[mode]++
			} else if slices.Contains(found, victim) {
				caught[mode]++
			}
		}
	}
	fmt.Printf("| mode | false alarms in %d runs | slowdowns caught of %d |\n|---|--:|--:|\n", harmless, slowed)
	for mode, name := range modes() {
		fmt.Printf("| %s | %d | %d |\n", name, alarms[mode], caught[mode])
	}
	fmt.Printf("\nA run took %v on average, in all modes together.\n",
		(time.Since(start) / time.Duration(total)).Round(time.Second))
	return nil
}

func write(dir, source string) error {
	return os.WriteFile(filepath.Join(dir, "subject_test.go"), []byte(source), 0o666)
}

// trial returns, for each mode, the benchmarks that it calls slower.
func trial(ctx context.Context, dir, source string) ([][]string, error) {
	var saved []*compare.Side
	for _, version := range []string{subject, source} {
		if err := write(dir, version); err != nil {
			return nil, err
		}
		text, err := output(ctx, dir, "go test -vet=off -bench=. -count=10 -benchtime=10ms")
		if err != nil {
			return nil, err
		}
		result, err := analysis.OfText(strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		saved = append(saved, &compare.Side{Result: result})
	}
	result, err := gitbench.Run(ctx, gitbench.Options{Dir: dir, Range: "HEAD", Progress: func(string) {}})
	if err != nil {
		return nil, err
	}
	for _, row := range result.Rows {
		if r := row.Cells[1].Recheck; r != nil && r.Worsening > row.Threshold/2 {
			fmt.Fprintf(os.Stderr, "  %s: %d pairs, %+.1f%%, at best %+.1f%%, p=%.2g\n",
				row.Name, r.Pairs, 100*r.Worsening, 100*r.AtBest, r.AdjustedP)
		}
	}
	return append(flagged(result.Comparison), flagged(compare.New(saved, nil))...), nil
}

// flagged returns the gate's regressions, and the slowdowns that benchstat would print as significant.
func flagged(c *compare.Comparison) [][]string {
	var gate, benchstat []string
	for _, row := range c.Rows {
		if cell := row.Cells[1]; cell.Verdict == compare.Regression {
			gate = append(gate, row.Name)
		}
		if cell := row.Cells[1]; *cell.P < 0.05 && cell.Median > row.Cells[0].Median {
			benchstat = append(benchstat, row.Name)
		}
	}
	return [][]string{gate, benchstat}
}

func output(ctx context.Context, dir, command string) (string, error) {
	scratch, err := process.NewScratch()
	if err != nil {
		return "", err
	}
	defer scratch.Close()
	return scratch.Output(ctx, process.Command{Dir: dir, Args: strings.Fields(command)})
}
