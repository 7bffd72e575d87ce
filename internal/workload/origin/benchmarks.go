package origin

import (
	"context"
	"path/filepath"
	"slices"

	"golang.org/x/tools/cover"

	"github.com/ridgeline-go/ridgeline/internal/workload/source"
)

// declared is a function in the source on this machine.
type declared struct {
	source.Function
	file *ownFile
}

// Unbenchmarked runs each benchmark of the packages for one iteration, and returns those of some functions that none entered.
// It returns apart those that the packages do not have.
func (o *Origin) Unbenchmarked(ctx context.Context, functions []string) (notRun, notFound []string, err error) {
	found := map[string]declared{}
	var packages []string
	for _, name := range functions {
		if d := o.declarationOf(name); d.file != nil {
			found[name], packages = d, append(packages, d.file.pkg.Path())
		} else {
			notFound = append(notFound, name)
		}
	}
	if len(found) == 0 {
		return nil, notFound, nil
	}
	path := filepath.Join(o.Tool.Scratch.Dir, "coverage")
	if err := o.Tool.CoverBenchmarks(ctx, o.Packages, slices.Compact(slices.Sorted(slices.Values(packages))), path); err != nil {
		return nil, notFound, err
	}
	covered, err := cover.ParseProfiles(path)
	for _, name := range functions {
		if d, isFound := found[name]; isFound && err == nil && !d.hasRun(covered) {
			notRun = append(notRun, name)
		}
	}
	return notRun, notFound, err
}

// declarationOf goes by the name, so it needs no file to be as it was. Coverage leaves out the files of tests.
func (o *Origin) declarationOf(function string) (found declared) {
	for _, f := range o.files {
		if f.pkg == nil || f.File == nil || f.IsOfTests || !f.hasFunction(function) {
			continue
		}
		for _, d := range f.Functions() {
			if d.Is(function) || found.file == nil && d.Holds(function) {
				found = declared{d, f}
			}
		}
	}
	return found
}

func (f *ownFile) hasFunction(name string) bool {
	for _, frame := range f.frames {
		if frame.Function == name {
			return true
		}
	}
	return false
}

func (d declared) hasRun(covered []*cover.Profile) bool {
	return slices.ContainsFunc(covered, func(p *cover.Profile) bool {
		return p.FileName == d.file.pkg.Path()+"/"+filepath.Base(d.file.path) && slices.ContainsFunc(p.Blocks, func(b cover.ProfileBlock) bool {
			return b.Count > 0 && d.First <= b.StartLine && b.StartLine <= d.Last
		})
	})
}
