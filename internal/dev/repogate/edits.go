package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// mutate slows hot blocks. A benchmark counts as slowed if it runs one at all, and so no time needs to be taken.
func (r repository) mutate(ctx context.Context) error {
	c, err := r.coverage(ctx)
	if err != nil {
		return err
	}
	hot := c.choose(func(b *block) bool { return len(b.Hot) > 0 })
	hot = hot[:min(len(hot), r.mutations)]
	var slowed, leftOut int
	var needed, run []float64
	for i, b := range hot {
		running, err := r.planAfter(ctx, fmt.Sprint("mutation", i), b)
		if err != nil {
			return err
		}
		for _, title := range b.Runners {
			if slowed++; !slices.Contains(running, title) {
				leftOut++
				fmt.Printf("- Left out: %s, after an edit of %s at byte %d.\n", title, b.File, b.Offset)
			}
		}
		needed, run = append(needed, float64(len(b.Runners))), append(run, float64(len(running)))
	}
	results := 0
	for _, n := range c.Results {
		results += n
	}
	fmt.Printf("It has %d benchmark functions with %d results. %d mutations slowed %d, of which %d were left out. "+
		"At the median, a mutation slowed %.0f and had %.0f timed.\n\n", len(c.Results), results, len(hot), slowed, leftOut, stats.Median(needed), stats.Median(run))
	return nil
}

func (r repository) planAfter(ctx context.Context, name string, b *block) ([]string, error) {
	return kept(r, name, func() ([]string, error) {
		if err := r.slow(ctx, b, 1000); err != nil {
			return nil, err
		}
		return r.plan(ctx)
	})
}

func (c coverage) resultsOf(titles []string) (n int) {
	for _, title := range titles {
		n += c.Results[title]
	}
	return n
}

func (r repository) gateAfter(ctx context.Context, name string, b *block, rounds int) (verdict, error) {
	return kept(r, name, func() (verdict, error) {
		if err := r.slow(ctx, b, rounds); err != nil {
			return verdict{}, err
		}
		return r.gate(ctx, "--git", "HEAD", "./...")
	})
}

// slowFew gates an edit of a block that only two benchmarks run.
func (r repository) slowFew(ctx context.Context) error {
	c, err := r.coverage(ctx)
	if err != nil {
		return err
	}
	blocks := c.choose(func(b *block) bool { return len(b.Hot) == len(b.Runners) && c.resultsOf(b.Runners) == 2 })
	if len(blocks) == 0 {
		fmt.Print("No block is run by just two benchmarks.\n\n")
		return nil
	}
	v, err := r.gateAfter(ctx, "few", blocks[0], 20_000)
	fmt.Printf("An edit that slows %s: %s in %.0f s, with %d benchmarks run.\n- %s\n\n",
		strings.Join(blocks[0].Runners, " and "), v.Status, v.Seconds, v.Ran, strings.Join(v.Regressions, "\n- "))
	return err
}

// editHarmlessly edits a block that no benchmark runs, in a function that some do. That moves the code that they run.
func (r repository) editHarmlessly(ctx context.Context) error {
	// An edit that has all of them run would show no more, and take much longer.
	const mostResults = 12
	c, err := r.coverage(ctx)
	if err != nil {
		return err
	}
	runnersOf := func(b *block) []string {
		return c.Blocks[slices.IndexFunc(c.Blocks, func(first *block) bool { return first.File == b.File && first.Function == b.Function })].Runners
	}
	var all []verdict
	for i, b := range c.choose(func(b *block) bool {
		n := c.resultsOf(runnersOf(b))
		return len(b.Runners) == 0 && n > 0 && n <= mostResults
	}) {
		if len(all) == r.harmless {
			break
		}
		running, err := r.planAfter(ctx, fmt.Sprint("harmless-plan", i), b)
		if err != nil {
			return err
		}
		if n := c.resultsOf(running); n == 0 || n > mostResults {
			continue
		}
		v, err := r.gateAfter(ctx, fmt.Sprint("harmless", i), b, 1000)
		if err != nil {
			return err
		}
		all = append(all, v)
	}
	fmt.Printf("Edits that change no behaviour: %s\n\n", describe(all))
	return nil
}
