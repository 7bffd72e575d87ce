// Package gotest builds test binaries and runs their benchmarks.
package gotest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Command returns a command in dir that ends, and lets go of its pipes, when ctx does.
func Command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	return cmd
}

// Output returns what cmd prints on standard output. Its error quotes the standard error.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); ran && stderr.Len() > 0 {
		err = errors.New(Excerpt(stderr.Bytes()))
	}
	return strings.TrimSpace(string(output)), err
}

// Excerpt returns the first lines of a program's complaint.
func Excerpt(output []byte) string {
	const most = 20
	lines := strings.SplitN(strings.ReplaceAll(strings.TrimSpace(string(output)), "\t", "  "), "\n", most+1)
	if len(lines) > most {
		lines[most] = "…"
	}
	return strings.Join(lines, "\n")
}

// Package is a Go package that has tests.
type Package struct{ ImportPath, Dir string }

// List returns the packages with tests that the patterns name, seen from dir.
func List(ctx context.Context, dir, tags string, patterns ...string) ([]Package, error) {
	const format = "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.Dir}}{{end}}"
	output, err := Output(Command(ctx, dir, "go",
		slices.Concat([]string{"list", "-tags=" + tags, "-f", format, "--"}, patterns)...))
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var packages []Package
	for line := range strings.Lines(output) {
		if path, folder, found := strings.Cut(strings.TrimSpace(line), " "); found {
			packages = append(packages, Package{path, folder})
		}
	}
	return packages, nil
}

// Binary is a built test binary. It runs in its package's folder, as under `go test`.
type Binary struct {
	Package
	Path string
}

// Build writes the package's test binary to path.
func (p Package) Build(ctx context.Context, path string, flags ...string) (Binary, error) {
	if _, err := Output(Command(ctx, p.Dir, "go",
		slices.Concat([]string{"test", "-c", "-vet=off", "-o", path}, flags)...)); err != nil {
		return Binary{}, fmt.Errorf("building %s failed:\n%w", p.ImportPath, err)
	}
	return Binary{p, path}, nil
}

// Args returns the arguments that run only the matching benchmarks.
func Args(pattern, benchtime string) []string {
	return []string{"-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + benchtime}
}

// Result is one run of a binary.
type Result struct {
	*benchtext.File
	Text []byte
	// BusyCores is CPU time over elapsed time.
	BusyCores float64
	Elapsed   time.Duration
}

// Run runs the binary with args. A failure is an error that quotes the output.
func (b Binary) Run(ctx context.Context, args ...string) (*Result, error) {
	cmd, start := Command(ctx, b.Dir, b.Path, args...), time.Now()
	cmd.Env = append(os.Environ(), "PWD="+b.Dir)
	text, err := cmd.CombinedOutput()
	result := &Result{Text: text, Elapsed: time.Since(start)}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil {
		result.File, err = benchtext.Parse(bytes.NewReader(text))
	}
	// A benchmark that fails in a later repeat leaves the exit status at 0.
	if err == nil && len(result.Problems) > 0 {
		err = errors.New(result.Problems[0])
	}
	if err != nil {
		return nil, fmt.Errorf("the benchmarks of %s failed (%w):\n%s", b.ImportPath, err, Excerpt(FromFailure(text)))
	}
	result.BusyCores = float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(result.Elapsed)
	return result, nil
}

// FromFailure drops the output before the line on which something failed.
func FromFailure(text []byte) []byte {
	if at := regexp.MustCompile(`(?m)^.*(--- FAIL|panic: |fatal error: |SIG[A-Z]+: )`).FindIndex(text); at != nil {
		return text[at[0]:]
	}
	return text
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
