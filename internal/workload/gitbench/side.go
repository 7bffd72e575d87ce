package gitbench

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// side is one of the two commits.
type side struct {
	label    string
	dir      string // what corresponds to the user's current folder
	scratch  string
	tags     string
	packages map[string]gotest.Package
	binaries map[build]gotest.Binary
}

// build is a package linked in one layout. Layout 0 is the linker's own.
type build struct {
	pkg    string
	layout int
}

// openSide checks a revision out, or for "" uses the working tree where it is.
func openSide(ctx context.Context, repo repository, revision, scratch, tags string) (*side, error) {
	s := &side{
		label: "working tree", dir: repo.dir, scratch: scratch, tags: tags,
		packages: map[string]gotest.Package{}, binaries: map[build]gotest.Binary{},
	}
	if err := os.MkdirAll(scratch, 0o777); err != nil || revision == "" {
		return s, err
	}
	commit, err := repo.resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	s.label = revision
	s.dir, err = repo.checkOut(ctx, commit, scratch)
	return s, err
}

// list finds the packages, and returns their import paths. With mayLack, a
// pattern that names nothing on this side is passed over.
func (s *side) list(ctx context.Context, patterns []string, mayLack bool) (paths []string, err error) {
	for _, pattern := range patterns {
		packages, err := gotest.List(ctx, s.dir, s.tags, pattern)
		if err != nil && (!mayLack || !s.lacks(pattern, err)) {
			return nil, fmt.Errorf("%s: %w", s.label, err)
		}
		for _, p := range packages {
			if _, seen := s.packages[p.ImportPath]; !seen {
				s.packages[p.ImportPath], paths = p, append(paths, p.ImportPath)
			}
		}
	}
	return paths, nil
}

// lacks tells a package that does not exist yet from one that is broken.
func (s *side) lacks(pattern string, listErr error) bool {
	if !strings.HasPrefix(pattern, ".") {
		return strings.Contains(listErr.Error(), "no required module provides package "+pattern) ||
			strings.Contains(listErr.Error(), "is not in std")
	}
	hasGo := false
	folder, recursive := strings.CutSuffix(pattern, "/...")
	root := filepath.Join(s.dir, folder)
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error { // a missing folder has no Go files
		hasGo = hasGo || strings.HasSuffix(path, ".go") && (recursive || filepath.Dir(path) == root)
		return err
	})
	return !hasGo
}

func (s *side) binary(ctx context.Context, b build) (gotest.Binary, error) {
	if binary, built := s.binaries[b]; built {
		return binary, nil
	}
	path := filepath.Join(s.scratch, fmt.Sprintf("%d.test.exe", len(s.binaries)))
	binary, err := s.packages[b.pkg].Build(ctx, path, "-tags="+s.tags,
		fmt.Sprintf("-ldflags=-s -w -randlayout=%d", b.layout))
	if err != nil {
		return binary, fmt.Errorf("%s: %w", s.label, err)
	}
	s.binaries[b] = binary
	return binary, nil
}

func (s *side) run(ctx context.Context, b build, args []string) (*gotest.Result, error) {
	binary, err := s.binary(ctx, b)
	if err != nil {
		return nil, err
	}
	result, err := binary.Run(ctx, args...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.label, err)
	}
	return result, nil
}
