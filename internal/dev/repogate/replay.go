package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// replayed is a commit, gated against its parent.
type replayed struct {
	commit string
	verdict
}

// prepare checks a commit out, and fetches its modules. The build cache has what the runs of the earlier commits have left.
func (r repository) prepare(ctx context.Context, commit string) error {
	err := r.checkOut(ctx, commit)
	if err == nil {
		_, err = r.do(ctx, r.dir, "go", "list", "-e", "-deps", "-test", "./...")
	}
	return err
}

func (r repository) replayAll(ctx context.Context) (all []replayed, err error) {
	commits, err := r.do(ctx, r.dir, "git", "log", "--first-parent", "--reverse", "--format=%h", fmt.Sprint("-", r.commits), r.tip, "--", "*.go")
	if err != nil {
		return nil, err
	}
	for commit := range strings.FieldsSeq(commits) {
		v, err := kept(r, "commit-"+commit, func() (verdict, error) {
			if err := r.prepare(ctx, commit); err != nil {
				return verdict{}, err
			}
			return r.gate(ctx, "--git", "HEAD^", "./...")
		})
		if err != nil {
			return nil, err
		}
		all = append(all, replayed{commit, v})
	}
	return all, nil
}

func (r repository) replay(ctx context.Context) error {
	all, err := r.replayAll(ctx)
	if err != nil {
		return err
	}
	fmt.Println("| commit | gate | seconds | benchmarks run |\n|---|---|--:|--:|")
	var verdicts []verdict
	for _, each := range all {
		fmt.Printf("| %s | %s | %.0f | %d |\n", each.commit, each.Status, each.Seconds, each.Ran)
		verdicts = append(verdicts, each.verdict)
	}
	fmt.Printf("\nCommits: %s\n\n", describe(verdicts))
	return nil
}

func describe(all []verdict) string {
	if len(all) == 0 {
		return "none."
	}
	counts, seconds := map[string]int{}, []float64{}
	for _, v := range all {
		counts[v.Status]++
		seconds = append(seconds, v.Seconds)
	}
	return fmt.Sprintf("of %d, %d passed, %d failed and %d had no verdict. They took %.0f s at the median, and %.0f s at most.",
		len(all), counts["pass"], counts["fail"], counts["unknown"]+counts["error"], stats.Median(seconds), slices.Max(seconds))
}

// shard divides the longest of the replayed commits that had a verdict.
func (r repository) shard(ctx context.Context) error {
	const shards = 4
	all, err := r.replayAll(ctx)
	if all = slices.DeleteFunc(all, func(each replayed) bool { return each.Status != "pass" && each.Status != "fail" }); len(all) == 0 {
		return err
	}
	whole := slices.MaxFunc(all, func(a, b replayed) int { return cmp.Compare(a.Seconds, b.Seconds) })
	parts, err := kept(r, "shards", func() (parts []verdict, err error) {
		merge := []string{"--merge"}
		err = r.prepare(ctx, whole.commit)
		for i := 1; i <= shards && err == nil; i++ {
			var part verdict
			merge = append(merge, filepath.Join(r.scratch.Dir, fmt.Sprint(r.name, "-shard", i)))
			part, err = r.gate(ctx, "--git", "HEAD^", "--shard", fmt.Sprint(i, "/", shards), "--save", merge[i], "./...")
			parts = append(parts, part)
		}
		merged, errMerge := r.gate(ctx, merge...)
		return append(parts, merged), cmp.Or(err, errMerge)
	})
	if err != nil {
		return err
	}
	longest := slices.MaxFunc(parts, func(a, b verdict) int { return cmp.Compare(a.Seconds, b.Seconds) })
	fmt.Printf("%s in %d shards: %s with %d benchmarks, where one run gave %s with %d. The longest took %.0f s, which is %.0f%% of %.0f s.\n\n",
		whole.commit, shards, parts[shards].Status, parts[shards].Ran, whole.Status, whole.Ran, longest.Seconds, 100*longest.Seconds/whole.Seconds, whole.Seconds)
	return nil
}
