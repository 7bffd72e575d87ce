package collect

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/compiler"
)

// askCompiler leaves a finding without the compiler's words if it fails.
func (t *Target) askCompiler(ctx context.Context, packages ...string) {
	packages = slices.DeleteFunc(packages, func(path string) bool { return slices.Contains(t.asked, path) })
	if len(packages) == 0 {
		return
	}
	logs, err := os.MkdirTemp(t.scratch.Dir, "")
	if err != nil {
		return
	}
	defer os.RemoveAll(logs)
	if t.build.Recompile(ctx, compiler.Flag(logs), packages) == nil && t.remarks.Read(os.DirFS(logs)) == nil {
		t.asked = append(t.asked, packages...)
	}
}

// AddSource gives the user's lines those around them, and the compiler's reasons. It comes after the steps that find them.
func (b *Benchmark) AddSource(ctx context.Context) {
	b.addSource()
	b.askCompiler(ctx, b.busyPackages()...)
	for id, frame := range b.Program.Frames {
		if !frame.Own {
			continue
		}
		for _, r := range b.remarks.On(frame.Path, frame.Line) {
			b.Remarks = append(b.Remarks, evidence.Remark{Kind: r.Kind, Frame: evidence.FrameID(id), Subject: r.Subject, Reason: r.Reason})
		}
	}
}

// busyPackages returns those of the user's that are worth compiling again.
func (b *Benchmark) busyPackages() []string {
	const leastShare = 0.02
	shares := map[string]float64{}
	for stack, share := range b.Stacks {
		if frame, found := b.innermostOwn(stack); found {
			shares[strings.TrimSuffix(evidence.PackageOf(frame.Function), "_test")] += share
		}
	}
	maps.DeleteFunc(shares, func(_ string, share float64) bool { return share < leastShare })
	return slices.Sorted(maps.Keys(shares))
}
