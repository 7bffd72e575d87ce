package gotest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// GoEnv is a part of what `go env` prints.
type GoEnv struct {
	GOROOT, GOMODCACHE, GOVERSION, GOOS, GOARCH, GOFLAGS string

	PreprocessorFlags string `json:"CGO_CPPFLAGS"`
}

// InModuleCache reports whether a file or folder lies there.
func (e GoEnv) InModuleCache(path string) bool {
	return e.GOMODCACHE != "" && strings.HasPrefix(path, e.GOMODCACHE+string(filepath.Separator))
}

// GoEnv returns the settings with which the package is built. A module can ask for another toolchain.
func (p Package) GoEnv(ctx context.Context) (env GoEnv, err error) {
	output, err := p.tool.Go(ctx, p.from, "env", "-json",
		"GOROOT", "GOMODCACHE", "GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "CGO_CPPFLAGS")
	if err == nil {
		err = json.Unmarshal([]byte(output), &env)
	}
	if err != nil {
		return env, fmt.Errorf("go env: %w", err)
	}
	return env, nil
}

// Builder is a way to build test binaries. The zero value is the usual one.
type Builder struct {
	Program    string // the go command
	Env, Flags []string
}

// Build writes a package's test binary to path.
func (b Builder) Build(ctx context.Context, p Package, path string, flags ...string) (Binary, error) {
	_, err := p.tool.Scratch.Output(ctx, process.Command{
		Dir: p.from, Env: slices.Concat(p.tool.Env, b.Env),
		Args: slices.Concat([]string{cmp.Or(b.Program, "go"), "test", "-c", "-vet=off", "-o", path},
			p.tool.tagFlags(), b.Flags, flags, p.target),
	})
	if err != nil {
		return Binary{}, fmt.Errorf("building %s failed:\n%w", p.ImportPath, err)
	}
	return Binary{Package: p, Path: path}, nil
}

// Compile does all but link a package's test binary. It returns the path of each
// package's archive, by its import path or "main". It leaves the compiler's messages to [Builder.Build].
func (b Builder) Compile(ctx context.Context, p Package) (archives map[string]string, err error) {
	output, err := p.tool.Scratch.Output(ctx, process.Command{
		Dir: p.from, Env: slices.Concat(p.tool.Env, b.Env),
		Args: slices.Concat([]string{cmp.Or(b.Program, "go"), "list", "-deps", "-test", "-export", "-f=" + archiveLine},
			p.tool.tagFlags(), b.Flags, p.target),
	})
	if err != nil {
		return nil, errors.New("it does not compile")
	}
	archives = map[string]string{}
	for line := range strings.Lines(output) {
		listed, archive, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		// What is compiled anew for the tests is listed as "m [m.test]", after the plain one or in its place.
		path, _, isForTests := strings.Cut(listed, " [")
		if listed == p.ImportPath+".test" {
			path = "main"
		}
		if archive != "" && (isForTests || archives[path] == "") {
			archives[path] = archive
		}
	}
	return archives, nil
}

const archiveLine = "{{.ImportPath}}\t{{.Export}}"

// Source is a package that goes into a test binary.
type Source struct {
	ImportPath, Name, Dir string
	Standard              bool
	DefaultGODEBUG        string
	Module                SourceModule
	Imports               []string

	GoFiles, CgoFiles, CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles, SysoFiles, EmbedFiles []string
}

const sourceFields = "-json=ImportPath,Name,Dir,Standard,DefaultGODEBUG,Module,Imports," +
	"GoFiles,CgoFiles,CFiles,CXXFiles,MFiles,HFiles,FFiles,SFiles,SysoFiles,EmbedFiles"

// Path returns its import path, without the test binary for which it is compiled anew. External tests have their package's.
func (s Source) Path() string {
	importPath, _, isForTests := strings.Cut(s.ImportPath, " [")
	if isForTests && strings.HasSuffix(s.Name, "_test") {
		return strings.TrimSuffix(importPath, "_test")
	}
	return importPath
}

// SourceModule is a package's module. It is zero for the standard library.
type SourceModule struct {
	Path, GoVersion string
	Main            bool
	Replace         *struct{ Version string }
}

// IsLocal tells a module of the workspace, and one that a folder replaces.
func (m SourceModule) IsLocal() bool { return m.Main || m.Replace != nil && m.Replace.Version == "" }

// Files returns the names, within Dir, of all that it is built from. Its tests' are among them where they are built.
func (s Source) Files() []string {
	return slices.Concat(s.GoFiles, s.CgoFiles, s.CFiles, s.CXXFiles, s.MFiles, s.HFiles, s.FFiles, s.SFiles,
		s.SysoFiles, s.EmbedFiles)
}

// Sources returns all that goes into the package's test binary, but for the standard library.
func (p Package) Sources(ctx context.Context) ([]Source, error) {
	sources, err := p.AllSources(ctx)
	return slices.DeleteFunc(sources, func(s Source) bool { return s.Standard }), err
}

// AllSources includes the standard library.
func (p Package) AllSources(ctx context.Context) ([]Source, error) {
	return list[Source](ctx, p.tool, p.from, slices.Concat([]string{"-deps", "-test", sourceFields}, p.target))
}

// list decodes what `go list` prints.
func list[T any](ctx context.Context, t Tool, dir string, args []string) (all []T, err error) {
	output, err := t.Go(ctx, dir, slices.Concat([]string{"list"}, t.tagFlags(), args)...)
	for decoder := json.NewDecoder(strings.NewReader(output)); err == nil && decoder.More(); {
		var one T
		err = decoder.Decode(&one)
		all = append(all, one)
	}
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	return all, nil
}

// tagFlags leaves any tags in GOFLAGS in force unless there are others.
func (t Tool) tagFlags() []string {
	if t.Tags == "" {
		return nil
	}
	return []string{"-tags=" + t.Tags}
}

// Recompile compiles the package's tests, with flags of the compiler for some packages.
func (b Builder) Recompile(ctx context.Context, p Package, flag string, packages []string) error {
	args := slices.Concat([]string{cmp.Or(b.Program, "go"), "list", "-test", "-export"}, p.tool.tagFlags(), b.Flags)
	for _, path := range packages {
		if path == p.ImportPath {
			args = append(args, "-gcflags="+flag)
		} else {
			args = append(args, "-gcflags="+path+"="+flag)
		}
	}
	command := process.Command{Dir: p.from, Env: slices.Concat(p.tool.Env, b.Env), Args: append(args, p.target...)}
	_, err := p.tool.Scratch.Output(ctx, command)
	return err
}
