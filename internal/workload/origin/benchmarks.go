package origin

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/tools/cover"

	"github.com/ridgeline-go/ridgeline/internal/input/pprofile"
)

// declared is a function in the source on this machine.
type declared struct {
	file      *ownFile
	line      int
	isClosure bool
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

// declarationOf finds a function by its name, so it needs no file to be as it was. A closure has none, and
// is found by its line in a file that is. Coverage leaves out the files of tests.
func (o *Origin) declarationOf(function string) declared {
	for _, name := range slices.Sorted(maps.Keys(o.files)) {
		f := o.files[name]
		at := slices.IndexFunc(f.frames, func(frame *pprofile.Frame) bool { return frame.Function == function })
		if f.pkg == nil || f.inPackage == nil || f.inPackage.IsOfTests || at < 0 {
			continue
		}
		for _, d := range f.inPackage.Functions() {
			if d.Is(function) {
				return declared{file: f, line: d.First}
			}
		}
		if frame := f.frames[at]; frame.Text != "" && frame.Text == f.inPackage.Text(frame.Line) {
			return declared{file: f, line: cmp.Or(frame.Declared, frame.Line), isClosure: true}
		}
	}
	return declared{}
}

// hasRun goes by the first block that starts in it.
func (d declared) hasRun(covered []*cover.Profile) bool {
	for _, p := range covered {
		if p.FileName == d.file.pkg.Path()+"/"+filepath.Base(d.file.path) {
			first := slices.IndexFunc(p.Blocks, func(b cover.ProfileBlock) bool { return b.StartLine >= d.line })
			// The block around a closure may start on its first line too.
			for first >= 0 && first+1 < len(p.Blocks) && p.Blocks[first+1].StartLine == d.line && d.isClosure {
				first++
			}
			return first >= 0 && p.Blocks[first].Count > 0
		}
	}
	return false
}
