// Gaterates measures on this machine how near `ridgeline bench` comes to `go test`, how well it repeats, and how
// often the gate and the trend are wrong. It uses the benchmarks of public modules, and prints Markdown.
// Run it in the module's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

type harness struct {
	scratch   *process.Scratch
	ridgeline string // the command
	packages  []*subject
	// keep is the folder for the texts.
	keep                   string
	runs, harmless, slowed int
}

func main() {
	var h harness
	flag.IntVar(&h.runs, "runs", 10, "runs of bench, and of go test")
	flag.IntVar(&h.harmless, "harmless", 50, "runs of --git after an edit that slows nothing")
	flag.IntVar(&h.slowed, "slowed", 20, "runs of --git for each kind of slowdown")
	flag.StringVar(&h.keep, "keep", "", "keep the texts in `DIR`, and use those that are there")
	list := flag.String("list", "internal/dev/gaterates/testdata/benchmarks.tsv", "the `FILE` that names the benchmarks")
	only := flag.String("only", "files,git,ten", "the `parts` to measure")
	busy := flag.Bool("busy", false, "keep one more thread at work half of the time, in bursts")
	flag.Parse()
	if *busy {
		go burn()
	}
	if err := h.run(context.Background(), *list, strings.Split(*only, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "gaterates:", err)
		os.Exit(2)
	}
}

// burn stands in for another job on the same machine.
func burn() {
	const longestBurst = 600 * time.Millisecond
	memory := make([]byte, 64<<20)
	for {
		for end := time.Now().Add(rand.N(longestBurst)); time.Now().Before(end); {
			copy(memory, memory[len(memory)/2:])
		}
		time.Sleep(rand.N(longestBurst))
	}
}

func (h *harness) run(ctx context.Context, list string, only []string) (err error) {
	if h.scratch, err = process.NewScratch(); err != nil {
		return err
	}
	defer h.scratch.Close()
	if h.keep == "" {
		h.keep = filepath.Join(h.scratch.Dir, "texts")
	}
	if h.keep, err = filepath.Abs(h.keep); err != nil {
		return err
	}
	h.ridgeline = filepath.Join(h.scratch.Dir, "ridgeline")
	if _, err := h.do(ctx, "", "go", "build", "-o", h.ridgeline, "./cmd/ridgeline"); err != nil {
		return err
	}
	if err := h.fetch(ctx, list); err != nil {
		return err
	}
	for _, part := range []struct {
		name    string
		measure func(context.Context) error
	}{{"files", h.savedFiles}, {"git", h.twoCommits}, {"ten", h.tenBenchmarks}} {
		if !slices.Contains(only, part.name) {
			continue
		}
		start := time.Now()
		if err := part.measure(ctx); err != nil {
			return err
		}
		fmt.Printf("(%s took %v.)\n\n", part.name, time.Since(start).Round(time.Second))
	}
	return nil
}

func (h *harness) do(ctx context.Context, dir string, args ...string) (string, error) {
	return h.scratch.Output(ctx, process.Command{Dir: dir, Args: args})
}

// kept returns a text from the folder, and makes it first if it is not there.
func (h *harness) kept(name string, measure func() (string, error)) (string, error) {
	path := filepath.Join(h.keep, name)
	if text, err := os.ReadFile(path); err == nil {
		return string(text), nil
	}
	text, err := measure()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text + "\n", os.WriteFile(path, []byte(text+"\n"), 0o666)
}
