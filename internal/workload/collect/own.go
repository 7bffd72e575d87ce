package collect

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// CheckOwn refuses a pattern that names nothing that goes into the tests of some packages, since it is likely to be misspelt.
func (c *Collector) CheckOwn(ctx context.Context, subjects []*runner.Subject) error {
	unused := slices.Clone(c.Own)
	for _, subject := range subjects {
		if len(unused) == 0 {
			break
		}
		sources, err := subject.Sides[0].AllSources(ctx)
		if err != nil {
			return nil //nolint:nilerr // its build says what is wrong
		}
		unused = slices.DeleteFunc(unused, func(p gotest.Pattern) bool {
			names := gotest.MatcherOf(p)
			return slices.ContainsFunc(sources, func(s gotest.Source) bool { return names(s.Path()) })
		})
	}
	if len(unused) > 0 {
		return fmt.Errorf("--own %q names no package that those tests use: give an import path, such as encoding/json or example.com/lib", unused[0])
	}
	return nil
}

// owner tells whether a frame is the user's code, and where its file is on this machine.
type owner func(object string, frame evidence.Frame) (path string, isOwn bool)

// packageDirs is the folders of the packages that go into a program.
type packageDirs struct {
	byImportPath map[string]string
	isOwn        map[string]bool // by folder
}

// dirsOf takes for the user's code the package's module, the workspace's other modules, any that a local folder
// replaces, and what the patterns add. In the standard library it is the package alone.
func (c *Collector) dirsOf(ctx context.Context, pkg gotest.Package) (packageDirs, error) {
	sources, err := pkg.AllSources(ctx)
	dirs := packageDirs{map[string]string{}, map[string]bool{pkg.Dir: true}}
	isAdded := gotest.MatcherOf(c.Own...)
	for _, s := range sources {
		importPath := s.Path()
		dirs.byImportPath[importPath] = s.Dir
		if s.Module.IsLocal() || s.Module.Path != "" && s.Module.Path == pkg.Module.Path || isAdded(importPath) {
			dirs.isOwn[s.Dir] = true
		}
	}
	return dirs, err
}

// find is an [owner]. With -trimpath, a file's folder is its import path, with any version of its module.
func (d packageDirs) find(_ string, frame evidence.Frame) (string, bool) {
	file := filepath.FromSlash(frame.File)
	if dir, found := d.byImportPath[gotest.ImportPathOfTrimmed(path.Dir(frame.File))]; found {
		file = filepath.Join(dir, path.Base(frame.File))
	}
	return file, d.isOwn[filepath.Dir(file)]
}

var (
	systemFolders = regexp.MustCompile(
		`^/(?:usr/(?:include|lib|src)|lib|rustc/|rust/deps/)|/\.cargo/registry/|/lib/rustlib/`)
	rustLibrary = regexp.MustCompile(`^<?(?:std|core|alloc|hashbrown|__rustc)::|^_start$`)
	goPlumbing  = regexp.MustCompile(`^(?:runtime|internal/|syscall\.|sync[./]|os\.|[^.]*$)`)
)

// ownerOf takes for the user's code a Go program's local modules, and any other code but the system's libraries and headers.
func (c *Collector) ownerOf(table *symbols.Table, program string) owner {
	modules := localModulesOf(program)
	isAdded := gotest.MatcherOf(slices.Concat(c.Own, modules, []gotest.Pattern{"main"})...)
	return func(object string, frame evidence.Frame) (string, bool) {
		switch name := frame.Function; {
		case strings.HasPrefix(name, evidence.Unnamed), !filepath.IsAbs(object):
			return frame.File, false
		case !table.IsGo(object):
			return frame.File, (object == program || !systemFolders.MatchString(object)) &&
				!systemFolders.MatchString(frame.File) && !rustLibrary.MatchString(name)
		default:
			return frame.File, isAdded(evidence.PackageOf(name)) || modules == nil && !goPlumbing.MatchString(name)
		}
	}
}

// localModulesOf returns nil for one of Go's own programs, whose code is the standard library.
func localModulesOf(program string) []gotest.Pattern {
	const local = "(devel)"
	info, err := buildinfo.ReadFile(program)
	if err != nil || info.Main.Path == "" || info.Main.Path == "cmd" {
		return nil
	}
	modules := []gotest.Pattern{gotest.Pattern(info.Main.Path)}
	for _, m := range info.Deps {
		if m.Version == local || m.Replace != nil && m.Replace.Version == local {
			modules = append(modules, gotest.Pattern(m.Path))
		}
	}
	return modules
}
