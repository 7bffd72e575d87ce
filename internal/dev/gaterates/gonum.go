package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
)

// gonumEdits times the gate on a copy of gonum, from the module cache.
func (h *harness) gonumEdits(ctx context.Context) error {
	module, err := h.do(ctx, "", "go", "list", "-m", "-f={{.Dir}}", "gonum.org/v1/gonum")
	if err != nil {
		return err
	}
	dir := filepath.Join(h.scratch.Dir, "gonum")
	if err := errors.Join(os.CopyFS(dir, os.DirFS(module)), h.commitAll(ctx, dir)); err != nil {
		return err
	}
	path := filepath.Join(dir, "floats", "floats.go")
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	const start = "func Add(dst, s []float64) {\n"
	for _, edit := range []struct{ what, text string }{
		{"a comment", "// A comment.\n"},
		{"a small edit", "if len(dst) == 0 && len(s) == 0 { return }\n"},
	} {
		if err := os.WriteFile(path, bytes.Replace(source, []byte(start), []byte(start+edit.text), 1), 0o666); err != nil {
			return err
		}
		began := time.Now()
		c, err := gitbench.Run(ctx, gitbench.Options{
			Dir: dir, Range: "HEAD", Packages: []string{"./floats"},
			Progress: func(message string) { fmt.Fprintln(os.Stderr, message) },
		})
		if err != nil {
			return err
		}
		c.RunGate(compare.GateOptions{})
		fmt.Printf("After %s in gonum's floats, the gate said %q in %.1f s, builds included, with the regressions %q.\n",
			edit.what, c.Gate.Status, time.Since(began).Seconds(), wording.Regressions(c.Comparison))
	}
	return nil
}
