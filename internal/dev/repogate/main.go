// Repogate measures `compare --git` on whole repositories, given as the folders of their clones: how long a verdict takes,
// whether a benchmark that runs edited code is ever left out, how even the shards are, and how often it raises a false alarm.
// It prints Markdown. Run it in the module's root.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

type harness struct {
	scratch   *process.Scratch
	ridgeline string // the command
	keep      string // the folder for the results
	skip      string
	// commits, mutations and harmless are for each repository.
	commits, mutations, harmless int
}

// repository is a clone of the user's, which may be edited.
type repository struct {
	*harness
	name, dir string
	tip       string
}

func main() {
	var h harness
	flag.IntVar(&h.commits, "commits", 20, "commits of each repository to replay")
	flag.IntVar(&h.mutations, "mutations", 34, "edits of hot code in each")
	flag.IntVar(&h.harmless, "harmless", 17, "edits in each that change no behaviour")
	flag.StringVar(&h.keep, "keep", "", "keep the results in `DIR`, and use those that are there")
	flag.StringVar(&h.skip, "skip", "", "leave out the benchmarks that match `RE`, as for those that fail under go test")
	only := flag.String("only", "mutations,few,replay,shards,harmless", "the `parts` to measure")
	flag.Parse()
	if err := h.run(context.Background(), flag.Args(), strings.Split(*only, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "repogate:", err)
		os.Exit(2)
	}
}

func (h *harness) run(ctx context.Context, clones, only []string) (err error) {
	if len(clones) == 0 {
		return errors.New("name the folder of each repository's clone")
	}
	if h.scratch, err = process.NewScratchFor("repogate"); err != nil {
		return err
	}
	defer h.scratch.Close()
	if h.keep == "" {
		h.keep = filepath.Join(h.scratch.Dir, "results")
	}
	h.ridgeline = filepath.Join(h.scratch.Dir, "ridgeline")
	if _, err := h.do(ctx, "", "go", "build", "-o", h.ridgeline, "./cmd/ridgeline"); err != nil {
		return err
	}
	for _, clone := range clones {
		r := repository{harness: h, name: filepath.Base(clone), dir: filepath.Join(h.scratch.Dir, filepath.Base(clone))}
		if _, err := h.do(ctx, "", "git", "clone", "-q", "--shared", "--", clone, r.dir); err != nil {
			return err
		}
		if r.tip, err = h.do(ctx, r.dir, "git", "rev-parse", "--short", "HEAD"); err != nil {
			return err
		}
		fmt.Printf("## %s at %s\n\n", r.name, r.tip)
		for _, part := range []struct {
			name    string
			measure func(context.Context) error
		}{{"mutations", r.mutate}, {"few", r.slowFew}, {"replay", r.replay}, {"shards", r.shard}, {"harmless", r.editHarmlessly}} {
			if !slices.Contains(only, part.name) {
				continue
			}
			if err := part.measure(ctx); err != nil {
				return fmt.Errorf("%s, %s: %w", r.name, part.name, err)
			}
		}
	}
	return nil
}

func (h *harness) do(ctx context.Context, dir string, args ...string) (string, error) {
	return h.scratch.Output(ctx, process.Command{Dir: dir, Args: args})
}

// checkOut also takes back any edit.
func (r repository) checkOut(ctx context.Context, commit string) error {
	_, err := r.do(ctx, r.dir, "git", "checkout", "-qf", "--detach", commit)
	return err
}

// kept returns a result from the folder, and measures it first if it is not there.
func kept[T any](r repository, name string, measure func() (T, error)) (result T, err error) {
	path := filepath.Join(r.keep, r.name, name+".json")
	if text, err := os.ReadFile(path); err == nil {
		return result, json.Unmarshal(text, &result)
	}
	if result, err = measure(); err != nil {
		return result, fmt.Errorf("%s: %w", name, err)
	}
	text, err := json.Marshal(result)
	fmt.Fprintf(os.Stderr, "%s %s: %.300s\n", r.name, name, text)
	return result, errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, text, 0o666))
}

// verdict is what a run of the gate gave.
type verdict struct {
	Status      string // "error" where it has no report
	Seconds     float64
	Ran         int // benchmarks
	Regressions []string
	Obstacles   []string
}

// gate runs compare as a user would, with the default threshold and time.
func (r repository) gate(ctx context.Context, args ...string) (v verdict, err error) {
	if r.skip != "" && !slices.Contains(args, "--merge") {
		args = append(args, "--skip", r.skip)
	}
	start := time.Now()
	printed, failure := r.do(ctx, r.dir, append([]string{r.ridgeline, "compare", "--gate", "--format", "json"}, args...)...)
	var report struct {
		Rows []struct{ Unit string }
		Gate verdict
	}
	if printed == "" {
		return verdict{Status: "error", Seconds: time.Since(start).Seconds(), Obstacles: []string{fmt.Sprint(failure)}}, ctx.Err()
	}
	err = json.Unmarshal([]byte(printed), &report)
	v = report.Gate
	v.Seconds = time.Since(start).Seconds()
	for _, row := range report.Rows {
		if row.Unit == "ns/op" {
			v.Ran++
		}
	}
	return v, err
}

// plan returns the titles of the functions that the gate would time after the working tree's edits. Its runs are as short as the oracle's.
func (r repository) plan(ctx context.Context) (running []string, err error) {
	scratch, err := process.NewScratchFor(r.dir)
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	flags := []string{"-count=1", "-benchtime=" + oracleTime, "-skip=" + r.skip}
	session, err := gitbench.Open(ctx, scratch, gitbench.Options{
		Range: "HEAD", Options: runner.Options{Dir: r.dir, Packages: []string{"./..."}, TestFlags: flags},
	})
	if err != nil {
		return nil, err
	}
	if err := session.Link(ctx); err != nil {
		return nil, err
	}
	err = session.Select(ctx, func() error { return nil })
	for _, function := range session.Plan() {
		if function.Runs() {
			running = append(running, function.Title())
		}
	}
	return running, err
}
