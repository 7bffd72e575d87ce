// Package gotest builds test binaries and runs their benchmarks.
//
// A [Tool] lists packages, a [Package] builds a [Binary], and that lists its
// benchmarks or runs one. What it prints is read as it comes, so only the results are held.
package gotest

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	// Benchmarks holds its functions, as in "BenchmarkFoo". They come from
	// the source, since a binary's TestMain can keep it from listing them.
	Benchmarks []string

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
		ImportPath, Name, Dir     string
		Module                    Module
		TestGoFiles, XTestGoFiles []string
	}
	const fields = "-json=ImportPath,Name,Dir,Module,TestGoFiles,XTestGoFiles"
	all, err := list[described](ctx, t, dir, append([]string{fields, "--"}, patterns...))
	if err != nil {
		return nil, err
	}
	var packages []Package
	for _, listed := range all {
		p := Package{ImportPath: listed.ImportPath, Name: listed.Name, Dir: listed.Dir, Module: listed.Module, tool: t}
		switch p.from, p.target = dir, []string{p.ImportPath}; {
		case p.ImportPath == "command-line-arguments":
			p.target = patterns
		case strings.HasPrefix(p.ImportPath, "_/"): // outside any module and GOPATH
			p.from, p.target = p.Dir, nil
		}
		files := slices.Concat(listed.TestGoFiles, listed.XTestGoFiles)
		for _, file := range files {
			names, err := BenchmarksIn(filepath.Join(p.Dir, file))
			if err != nil {
				return nil, err
			}
			p.Benchmarks = append(p.Benchmarks, names...)
		}
		if len(files) > 0 {
			packages = append(packages, p)
		}
	}
	return packages, nil
}

// BenchmarksIn returns the benchmark functions of a test file.
func BenchmarksIn(path string) (names []string, err error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, declaration := range file.Decls {
		function, isFunction := declaration.(*ast.FuncDecl)
		if !isFunction || function.Recv != nil {
			continue
		}
		rest, found := strings.CutPrefix(function.Name.Name, "Benchmark")
		if first, _ := utf8.DecodeRuneInString(rest); found && !unicode.IsLower(first) {
			names = append(names, function.Name.Name)
		}
	}
	return names, nil
}
