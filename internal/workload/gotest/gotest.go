// Package gotest builds test binaries and runs their benchmarks.
//
// A [Tool] lists packages, a [Package] builds a [Binary], and that lists its
// benchmarks or runs one. What it prints is read as it comes, so only the results are held.
package gotest

import (
	"context"
	"encoding/json"
	"fmt"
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
	// Benchmarks holds its functions, as in "BenchmarkFoo". They come from
	// the source, since a binary's TestMain can keep it from listing them.
	Benchmarks []string

	tool Tool
}

// List returns the packages with tests that the patterns name, seen from dir.
func (t Tool) List(ctx context.Context, dir string, patterns ...string) ([]Package, error) {
	const fields = "-json=ImportPath,Name,Dir,TestGoFiles,XTestGoFiles"
	output, err := t.Go(ctx, dir, slices.Concat([]string{"list", "-tags=" + t.Tags, fields, "--"}, patterns)...)
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var packages []Package
	for decoder := json.NewDecoder(strings.NewReader(output)); decoder.More(); {
		var listed struct {
			ImportPath, Name, Dir     string
			TestGoFiles, XTestGoFiles []string
		}
		if err := decoder.Decode(&listed); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		p := Package{ImportPath: listed.ImportPath, Name: listed.Name, Dir: listed.Dir, tool: t}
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

// Sources returns the folders of all that goes into the package's test binary, but for the standard library.
func (p Package) Sources(ctx context.Context) ([]string, error) {
	output, err := p.tool.Go(ctx, p.Dir, "list", "-tags="+p.tool.Tags, "-deps", "-test",
		"-f={{if not .Standard}}{{.Dir}}{{end}}")
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' }), nil
}

// Build writes the package's test binary to path.
func (p Package) Build(ctx context.Context, path string, flags ...string) (Binary, error) {
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-tags=" + p.tool.Tags, "-o", path}, flags)
	if _, err := p.tool.Go(ctx, p.Dir, args...); err != nil {
		return Binary{}, fmt.Errorf("building %s failed:\n%w", p.ImportPath, err)
	}
	return Binary{Package: p, Path: path}, nil
}
