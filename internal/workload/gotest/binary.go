package gotest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// Binary is a built test binary. It runs in its package's folder, as under `go test`.
type Binary struct {
	Package
	Path string
	// Under, unless empty, is a program that runs it, and Env adds to its environment.
	Under, Env []string
}

// Only returns the -bench pattern for one result. Whether its name ends in
// GOMAXPROCS or in a number of its own cannot be told, so both are allowed.
func Only(name string) string {
	base, suffix := record.SplitProcs(name)
	parts := strings.Split("Benchmark"+base, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part)
	}
	if suffix != "" {
		parts[len(parts)-1] += "(" + suffix + ")?"
	}
	return strings.Join(parts, "$/") + "$"
}

// Result is one run of a binary.
type Result struct {
	*benchtext.File
	// Text is its output without what the benchmarks printed.
	Text []byte
	// BusyCores is CPU time over elapsed time.
	BusyCores float64
	Elapsed   time.Duration
}

// Series returns one benchmark's samples, or nil.
func (r *Result) Series(name string) *benchtext.Series {
	if i := slices.IndexFunc(r.Others, func(s *benchtext.Series) bool { return s.Name == name }); i >= 0 {
		return r.Others[i]
	}
	return nil
}

// Failure is a run that failed, or ended before its PASS.
type Failure struct {
	Why    string // one line
	Output string // from where it went wrong
}

func (f *Failure) Error() string { return strings.TrimSuffix(f.Why+":\n"+f.Output, ":\n") }

// Run runs the binary with args. Its error is a [*Failure] or ctx's.
func (b Binary) Run(ctx context.Context, args ...string) (*Result, error) {
	return b.Watch(ctx, Watcher{}, args...)
}

// Watcher follows a run while it is under way. Each part may be nil.
type Watcher struct {
	Files   []*os.File // passed on after the standard three
	Started func(process.Running)
	Output  io.Writer
}

// Watch is like Run. Beside an error it returns the results so far, unless those cannot be read.
func (b Binary) Watch(ctx context.Context, w Watcher, args ...string) (*Result, error) {
	command := process.Command{
		Dir: b.Dir, Env: slices.Concat(b.tool.Env, b.Env), Args: slices.Concat(b.Under, []string{b.Path}, args),
		Files: w.Files, Started: w.Started,
	}
	var result Result
	var printed process.Transcript
	start := time.Now()
	state, err := b.tool.Scratch.Stream(ctx, command, func(r io.Reader) (err error) {
		r = io.TeeReader(r, io.MultiWriter(&printed, cmp.Or(w.Output, io.Discard)))
		r = input.Limit(r, input.MaxBytes, errors.New("more than the limit of 1 GiB of output"))
		result.File, result.Text, err = benchtext.ParseProcess(r)
		return err
	})
	result.Elapsed = time.Since(start)
	switch {
	case result.File == nil:
		return nil, cmp.Or(ctx.Err(), error(failureIn(printed.Bytes(), fmt.Sprint(err))))
	case ctx.Err() != nil:
		return &result, ctx.Err()
	case err != nil:
		return &result, failureIn(printed.Bytes(), err.Error())
	case len(result.Problems) > 0: // a failure in a later repeat leaves the exit status at 0
		return &result, failureIn(printed.Bytes(), result.Problems[0])
	case !bytes.HasSuffix(result.Text, []byte("PASS\n")) && len(result.Runs) == 0:
		return &result, failureIn(printed.Bytes(), "an exit before PASS")
	}
	result.BusyCores = float64(state.UserTime()+state.SystemTime()) / float64(result.Elapsed)
	return &result, nil
}

func failureIn(printed []byte, otherwise string) *Failure {
	const context = 10
	lines := bytes.Split(bytes.TrimSpace(printed), []byte("\n"))
	from, why := max(0, len(lines)-context), ""
	// A panic ends the run, whatever failed before it.
	i := slices.IndexFunc(lines, func(line []byte) bool { return benchtext.IsFailure(line) && bytes.Contains(line, []byte("panic: ")) })
	if i < 0 {
		i = slices.IndexFunc(lines, benchtext.IsFailure)
	}
	if i >= 0 {
		from = i
		if _, message, found := bytes.Cut(lines[i], []byte("panic: ")); found {
			why = fmt.Sprintf("panic: %.120s", message)
		}
		// With -v, what b.Fatal said comes before the line that tells of it.
		for from > 0 && i-from < context && bytes.HasPrefix(lines[from-1], []byte("    ")) {
			from--
		}
	}
	return &Failure{
		Why:    "it failed with " + cmp.Or(why, otherwise),
		Output: process.Excerpt(bytes.Join(lines[from:], []byte("\n"))),
	}
}
