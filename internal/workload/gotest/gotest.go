// Package gotest builds test binaries and runs their benchmarks.
//
// A [Tool] lists packages, a [Builder] makes a [Binary] of one, and that runs its
// benchmarks with some [Flags]. What it prints is read as it comes, so only the results are held.
package gotest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// Tool is the go command.
type Tool struct {
	Scratch *process.Scratch
	Env     []string
	Tags    string
}

// Go runs the go command in dir, and returns its output.
func (t Tool) Go(ctx context.Context, dir string, args ...string) (string, error) {
	return t.Scratch.Output(ctx, process.Command{Dir: dir, Env: t.Env, Args: append([]string{"go"}, args...)})
}

// Package is a Go package that has tests.
type Package struct {
	ImportPath, Name, Dir string
	Module                Module // zero for the standard library
	// Benchmarks holds its functions in the order in which they run, as in "BenchmarkFoo".
	Benchmarks []string
	// Unlisted says that the go command could not tell which those are. Building it will say why.
	Unlisted bool

	tool Tool
	// from is the folder in which the go command finds it, and target how that names it.
	from   string
	target []string
}

// Module is a module and its folder.
type Module struct{ Path, Dir string }

// List returns the packages with tests that the patterns name, seen from dir.
func (t Tool) List(ctx context.Context, dir string, patterns ...string) ([]Package, error) {
	type described struct {
		ImportPath, Name, Dir, ForTest     string
		Module                             Module
		GoFiles, TestGoFiles, XTestGoFiles []string
		Match                              []string
		Error                              *struct{ Err string }
	}
	const fields = "-json=ImportPath,Name,Dir,ForTest,Module,GoFiles,TestGoFiles,XTestGoFiles,Match,Error"
	// With -e, a package whose tests are broken does not keep the others from being listed.
	all, err := list[described](ctx, t, dir, append([]string{"-e", "-test", fields, "--"}, patterns...))
	if err != nil {
		return nil, err
	}
	mains := map[string]described{}
	for _, listed := range all {
		if path, isMain := strings.CutSuffix(listed.ImportPath, ".test"); isMain && listed.Match == nil {
			mains[path] = listed
		}
	}
	var packages []Package
	for _, listed := range all {
		hasTests := len(listed.TestGoFiles)+len(listed.XTestGoFiles) > 0
		switch {
		case listed.Match == nil || listed.ForTest != "":
			continue
		case listed.Error != nil && !hasTests && len(listed.GoFiles) == 0:
			return nil, fmt.Errorf("go list: %s", listed.Error.Err)
		case !hasTests:
			continue
		}
		p := Package{ImportPath: listed.ImportPath, Name: listed.Name, Dir: listed.Dir, Module: listed.Module, tool: t}
		switch p.from, p.target = dir, []string{p.ImportPath}; {
		case p.ImportPath == "command-line-arguments":
			p.target = patterns
		case strings.HasPrefix(p.ImportPath, "_/"): // outside any module and GOPATH
			p.from, p.target = p.Dir, nil
		}
		main := mains[p.ImportPath]
		p.Unlisted = main.Error != nil || listed.Error != nil || len(main.GoFiles) == 0
		if !p.Unlisted {
			if p.Benchmarks, err = benchmarksIn(main.GoFiles[0]); err != nil {
				return nil, err
			}
		}
		packages = append(packages, p)
	}
	return packages, nil
}

var tableEntry = regexp.MustCompile(`(?m)^\s*\{"(Benchmark[^"]*)", _x?test\.`)

// benchmarksIn reads the table in the main file that the go command writes for a package's tests.
func benchmarksIn(testMain string) (names []string, err error) {
	source, err := os.ReadFile(testMain)
	for _, entry := range tableEntry.FindAllSubmatch(source, -1) {
		names = append(names, string(entry[1]))
	}
	return names, err
}

// WithEnv returns the package as a go command with more variables builds it.
func (p Package) WithEnv(env ...string) Package {
	p.tool.Env = slices.Concat(p.tool.Env, env)
	return p
}

// Resolve returns the absolute form of a path in one of the go command's flags.
func (p Package) Resolve(path string) (string, error) {
	if path == "" || filepath.IsAbs(path) {
		return path, nil
	}
	return filepath.Abs(filepath.Join(p.from, path))
}
