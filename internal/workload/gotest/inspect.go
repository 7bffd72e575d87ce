package gotest

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// Sources returns the packages that some patterns name, and all that those and their tests import.
func (t Tool) Sources(ctx context.Context, patterns ...string) ([]Source, error) {
	return list[Source](ctx, t, "", slices.Concat([]string{"-deps", "-test", sourceFields, "--"}, patterns))
}

// Assemble has read take the compiler's listing of some packages and their tests.
func (t Tool) Assemble(ctx context.Context, packages []string, read func(io.Reader) error) error {
	args := slices.Concat([]string{"go", "list", "-e", "-test", "-export", "-gcflags=-S", "-f=", "-pgo=off"}, t.tagFlags(), []string{"--"}, packages)
	_, err := t.Scratch.Stream(ctx, process.Command{Env: t.Env, Args: args}, read)
	return err
}

// CoverBenchmarks runs those of some packages for one iteration each, and writes to path what ran of the covered ones.
func (t Tool) CoverBenchmarks(ctx context.Context, patterns, covered []string, path string) error {
	args := slices.Concat([]string{
		"go", "test", "-vet=off", "-run=^$", "-bench=.", "-benchtime=1x", "-count=1", "-coverpkg=" + strings.Join(covered, ","), "-coverprofile=" + path,
	}, t.tagFlags(), patterns)
	_, err := t.Scratch.Stream(ctx, process.Command{Env: t.Env, Args: args}, func(r io.Reader) error {
		_, err := io.Copy(io.Discard, r)
		return err
	})
	if err != nil && ctx.Err() == nil {
		return errors.New("`go test -run '^$' -bench . -benchtime 1x` fails there")
	}
	return err
}
