package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// sample is one run of the suite.
type sample struct {
	*analysis.Result
	took time.Duration // 0 for a text that was kept
}

type runner struct {
	scratch       *process.Scratch
	dir           string
	plain, slowed string // binaries
	err           error  // the first; later runs do nothing
}

// slowedTasks do 3% more steps than they are credited with. Every kernel of
// each does, or the trial would simply pick another.
func slowedTasks() []string { return []string{"float64", "int8", "read", "rmw"} }

func newRunner(ctx context.Context, scratch *process.Scratch, keep string) (*runner, error) {
	in := func(name string) string { return filepath.Join(scratch.Dir, name) }
	r := &runner{scratch: scratch, dir: cmp.Or(keep, scratch.Dir), plain: in("plain"), slowed: in("slowed")}
	const file, start = "kernels/loop.go", "func (l *Loop) Run(steps int) {"
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	extra := fmt.Sprintf("\nswitch l.spec.Task { case \"%s\": steps += (3*steps + 50) / 100 }",
		strings.Join(slowedTasks(), `", "`))
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {file: in("loop.go")}})
	err = errors.Join(err, os.MkdirAll(r.dir, 0o777), os.WriteFile(in("overlay.json"), overlay, 0o666),
		os.WriteFile(in("loop.go"), bytes.Replace(source, []byte(start), []byte(start+extra), 1), 0o666))
	if err != nil {
		return nil, err
	}
	r.do(ctx, "go", "build", "-o", r.plain, "./cmd/ridgeline")
	r.do(ctx, "go", "build", "-o", r.slowed, "-overlay", in("overlay.json"), "./cmd/ridgeline")
	r.do(ctx, "go", "test", "-run=^$", ".")
	return r, r.err
}

func (r *runner) do(ctx context.Context, args ...string) {
	if r.err == nil {
		_, r.err = r.scratch.Output(ctx, process.Command{Args: args})
	}
}

func (r *runner) take(ctx context.Context, name, binary string, flags ...string) *sample {
	dir := filepath.Join(r.dir, name)
	s := &sample{}
	if _, err := os.Stat(dir); err != nil {
		fmt.Fprintln(os.Stderr, name)
		start := time.Now()
		r.do(ctx, slices.Concat([]string{binary, "run", "-o", dir}, flags)...)
		s.took = time.Since(start)
	}
	text, err := os.ReadFile(filepath.Join(dir, "bench.txt"))
	if err == nil {
		s.Result, err = analysis.OfText(bytes.NewReader(text))
	}
	r.err = cmp.Or(r.err, err)
	return s
}

func (r *runner) takeByGoTest(ctx context.Context) *sample {
	start := time.Now()
	r.do(ctx, "go", "test", "-bench=.", "-count=12")
	return &sample{took: time.Since(start)}
}
