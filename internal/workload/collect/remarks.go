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

// AddRemarks gives the user's lines the compiler's reasons. It comes after the steps that find those lines.
func (b *Benchmark) AddRemarks(ctx context.Context) {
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
	samples, all := map[string]int{}, 0
	for _, s := range b.Profile.Samples {
		if frame, found := b.innermostOwn(s.Stack); found {
			samples[strings.TrimSuffix(evidence.PackageOf(frame.Function), "_test")] += s.Count
		}
		all += s.Count
	}
	maps.DeleteFunc(samples, func(_ string, count int) bool { return float64(count) < leastShare*float64(all) })
	return slices.Sorted(maps.Keys(samples))
}

func (r *recorder) innermostOwn(stack evidence.Stack) (frame evidence.Frame, found bool) {
	for _, place := range stack {
		for _, id := range r.Program.Places[place].Frames {
			if frame = r.Program.Frames[id]; frame.Own {
				return frame, true
			}
		}
	}
	return evidence.Frame{}, false
}
