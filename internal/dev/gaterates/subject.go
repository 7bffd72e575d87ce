package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/dev/modules"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// subject is a package of a public module, in a repository of its own.
type subject struct {
	module, folder string
	dir            string // of the package
	// pkg is its name, once it has been prepared for edits.
	pkg        string
	benchmarks []benchmark
	// ten, unless "", is a pattern that matches ten of its benchmarks.
	ten string
}

// benchmark is one that gives a result, and the function that holds its loop.
type benchmark struct {
	name, function string
	allocates      bool
}

func (s *subject) pattern() string {
	var patterns []string
	for _, b := range s.benchmarks {
		patterns = append(patterns, gotest.Only(b.name))
	}
	return strings.Join(patterns, "|")
}

// fetch reads the list. A row is a module with its version, a folder, a kind, a benchmark and its function.
// A row of the kind "ten" has a pattern for the benchmark.
func (h *harness) fetch(ctx context.Context, list string) error {
	rows, err := modules.ReadList(list, 5)
	if err != nil {
		return err
	}
	for _, row := range rows {
		i := slices.IndexFunc(h.packages, func(s *subject) bool { return s.module == row[0] && s.folder == row[1] })
		if i < 0 {
			i, h.packages = len(h.packages), append(h.packages, &subject{module: row[0], folder: row[1]})
			if err := h.copyModule(ctx, h.packages[i], i); err != nil {
				return fmt.Errorf("%s: %w", row[0], err)
			}
		}
		if s := h.packages[i]; row[2] == "ten" {
			s.ten = row[3]
		} else {
			s.benchmarks = append(s.benchmarks, benchmark{row[3], row[4], row[2] == "allocates"})
		}
	}
	return nil
}

func (h *harness) copyModule(ctx context.Context, s *subject, number int) error {
	top := filepath.Join(h.scratch.Dir, fmt.Sprint("module", number))
	s.dir = filepath.Join(top, s.folder)
	if err := modules.Copy(ctx, h.scratch, s.module, top, s.folder); err != nil {
		return err
	}
	_, err := h.do(ctx, top, "git", "init", "-q")
	return err
}

func (h *harness) commit(ctx context.Context, s *subject) error {
	for _, args := range []string{"add -f :/", "-c user.name=gaterates -c user.email=gaterates@example.com commit -q --allow-empty -m base"} {
		if _, err := h.do(ctx, s.dir, strings.Fields("git "+args)...); err != nil {
			return err
		}
	}
	return nil
}
