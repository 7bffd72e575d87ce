package gitbench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// side is one of the two commits.
type side struct {
	label  string
	repo   repository
	tree   string // what corresponds to the repository's top
	dir    string // what corresponds to the user's current folder
	commit string // "" for the working tree
	out    string // for its own files
	tool   gotest.Tool
	// ignored is what a checkout has and lacks of the working tree's ignored files.
	ignored ignoredFiles
	// workspace holds the folders of the modules that its go.work uses.
	workspace []string

	packages map[string]gotest.Package
	absent   map[string]bool // the patterns that name something that is not there
}

// openSide checks a revision out, or for "" uses the working tree where it is.
func openSide(ctx context.Context, repo repository, tool gotest.Tool, revision, out string) (*side, error) {
	s := &side{
		label: cmp.Or(revision, "working tree"), repo: repo, tree: repo.top, out: out, tool: tool,
		packages: map[string]gotest.Package{}, absent: map[string]bool{},
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}
	if revision != "" {
		commit, err := repo.resolve(ctx, revision)
		if err != nil {
			return nil, err
		}
		s.commit, s.tree = commit, filepath.Join(out, "tree")
		if err := repo.checkOut(ctx, commit, s.tree, &s.ignored); err != nil {
			return nil, fmt.Errorf("checking out %s: %w", revision, err)
		}
	}
	s.dir = filepath.Join(s.tree, repo.prefix)
	if err := cmp.Or(os.MkdirAll(s.dir, 0o777), s.openModules(ctx)); err != nil {
		return nil, fmt.Errorf("%s: %w", s.label, err)
	}
	return s, nil
}

func (s *side) isCheckout() bool { return s.tree != s.repo.top }

// list finds a pattern's packages, and returns their import paths. One that this
// side does not have is no error: its benchmarks are new or gone.
func (s *side) list(ctx context.Context, pattern string) (paths []string, err error) {
	var packages []gotest.Package
	if pattern == "." || pattern == ".." || strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") {
		packages, err = s.listFolder(ctx, pattern)
	} else {
		packages, err = s.tool.List(ctx, s.dir, pattern)
		if err != nil && isUnknownPackage(err, pattern) {
			s.absent[pattern], err = true, nil
		}
	}
	for _, p := range packages {
		if other, seen := s.packages[p.ImportPath]; seen && other.Dir != p.Dir {
			return nil, fmt.Errorf("%s and %s are both %s: compare one at a time",
				s.relative(other.Dir), s.relative(p.Dir), p.ImportPath)
		}
		s.packages[p.ImportPath], paths = p, append(paths, p.ImportPath)
	}
	return paths, err
}

// isUnknownPackage tells a package that does not exist from one that is broken.
func isUnknownPackage(listErr error, path string) bool {
	return strings.Contains(listErr.Error(), "no required module provides package "+path) ||
		strings.Contains(listErr.Error(), "package "+path+" is not in std")
}

// listFolder asks from inside the folder, so that it may be another module's.
// Unlike the go command's, its "/..." goes on into nested modules.
func (s *side) listFolder(ctx context.Context, pattern string) (packages []gotest.Package, err error) {
	folder, recursive := strings.CutSuffix(pattern, "/...")
	root := filepath.Join(s.dir, folder)
	switch {
	case strings.Contains(folder, "..."):
		return s.tool.List(ctx, s.dir, pattern)
	case !isWithin(root, s.tree):
		return nil, fmt.Errorf("%s is outside the repository, so it is the same code on both sides", pattern)
	case !recursive && !hasGoFiles(root):
		s.absent[pattern] = true
		return nil, nil
	case !recursive:
		return s.toolFor(root).List(ctx, root, ".")
	}
	for _, start := range modulesWithBenchmarks(root) {
		found, err := s.toolFor(start).List(ctx, start, "./...")
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", s.relative(start), err)
		}
		packages = append(packages, found...)
	}
	return packages, nil
}

func hasGoFiles(dir string) bool {
	entries, _ := os.ReadDir(dir) // a missing folder has none
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), ".go") })
}

// inputsOf refuses a package that would not be built from this side's own files.
func (s *side) inputsOf(ctx context.Context, pkg string, testFlags []string) (in *inputs, err error) {
	in = &inputs{dir: s.packages[pkg].Dir, isOwn: func(dir string) bool {
		resolved, err := process.RealPath(dir)
		return err == nil && isWithin(resolved, s.tree)
	}}
	if in.sources, err = s.packages[pkg].Sources(ctx); err != nil {
		return nil, err
	}
	in.findFileAccess(filepath.ToSlash(s.relative(in.dir)), testFlags)
	if in.env, err = s.packages[pkg].GoEnv(ctx); err != nil || !s.isCheckout() {
		return in, err
	}
	versioned := false
	for _, source := range in.sources {
		dir, err := process.RealPath(source.Dir)
		switch {
		case err != nil:
			return nil, err
		case isWithin(dir, s.tree) || in.env.InModuleCache(source.Dir):
			versioned = true
		case isWithin(dir, s.repo.top):
			return nil, fmt.Errorf("%s would be built with %s from the working tree, and not from the commit: "+
				"a link, go.work or replace line leads there", pkg, dir)
		}
	}
	if !versioned {
		return nil, fmt.Errorf("%s is not built from the repository, so it is the same code on both sides", pkg)
	}
	return in, nil
}

// relative names a folder of this side as the repository does.
func (s *side) relative(dir string) string {
	if path, err := filepath.Rel(s.tree, dir); err == nil {
		return path
	}
	return dir
}

func isWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
