package gitbench

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// A checkout lies elsewhere than the working tree, so the paths in go.work and in
// replace lines would lead to nothing, or back into the working tree. They are rewritten.

// openModules has the side use the user's workspace, if there is one, with its own files in place
// of the working tree's.
func (s *side) openModules(ctx context.Context) error {
	if s.isCheckout() {
		if err := s.rewriteReplacements(); err != nil {
			return err
		}
	}
	users, err := s.tool.Go(ctx, filepath.Join(s.repo.top, s.repo.prefix), "env", "GOWORK")
	if err != nil || users == "off" {
		return err
	}
	if users == "" { // the commit may still have one
		users, err = s.tool.Go(ctx, s.dir, "env", "GOWORK")
		if err != nil || users == "" {
			return err
		}
		users = filepath.Join(s.repo.top, s.relative(users))
	}
	if folder, err := process.RealPath(filepath.Dir(users)); err == nil {
		users = filepath.Join(folder, filepath.Base(users))
	}
	return s.openWorkspace(users)
}

// openWorkspace prefers the commit's own copy of the user's file.
func (s *side) openWorkspace(users string) error {
	own := s.own(users)
	source := own
	if !exists(own) {
		source = users
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(users, data, nil)
	if err != nil {
		return err
	}
	home := filepath.Dir(users)
	for _, use := range slices.Clone(work.Use) {
		dir := s.locate(home, use.Path)
		err = errors.Join(err, work.DropUse(use.Path))
		if exists(filepath.Join(dir, "go.mod")) { // or else the commit does not have it yet
			s.workspace = append(s.workspace, dir)
			work.AddNewUse(dir, "")
		}
	}
	for _, r := range work.Replace {
		if r.New.Version == "" {
			err = errors.Join(err, work.AddReplace(r.Old.Path, r.Old.Version, s.locate(home, r.New.Path), ""))
		}
	}
	if err != nil || !s.isCheckout() {
		return err
	}
	if own == users {
		own = filepath.Join(s.out, "go.work")
	}
	s.tool.Env = []string{"GOWORK=" + own}
	work.Cleanup()
	err = errors.Join(os.MkdirAll(filepath.Dir(own), 0o777), replaceFile(own, modfile.Format(work.Syntax)))
	if sums, readErr := os.ReadFile(source + ".sum"); readErr == nil {
		err = errors.Join(err, replaceFile(own+".sum", sums))
	}
	return err
}

// rewriteReplacements mends the replace lines whose folder is not where the checkout has it.
func (s *side) rewriteReplacements() error {
	return walkSources(s.tree, func(path string) error {
		dir := filepath.Dir(path)
		// With a vendor folder, the go command checks the lines and never follows them.
		if filepath.Base(path) != "go.mod" || exists(filepath.Join(dir, "vendor", "modules.txt")) {
			return nil
		}
		data, _ := os.ReadFile(path)
		module, err := modfile.Parse(path, data, nil)
		if err != nil {
			return nil //nolint:nilerr // the go command will say so, if the module is needed
		}
		changed := false
		for _, r := range module.Replace {
			target := s.locate(filepath.Join(s.repo.top, s.relative(dir)), r.New.Path)
			if r.New.Version == "" && target != filepath.Join(dir, r.New.Path) {
				changed, err = true, errors.Join(err, module.AddReplace(r.Old.Path, r.Old.Version, target, ""))
			}
		}
		if err != nil || !changed {
			return err
		}
		return replaceFile(path, modfile.Format(module.Syntax))
	})
}

// replaceFile does not write through a link, which may lead out of the checkout.
func replaceFile(path string, data []byte) error {
	_ = os.Remove(path)
	return os.WriteFile(path, data, 0o666)
}

// locate returns where this side has what a path names in a file of the user's folder home.
func (s *side) locate(home, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(home, path)
	}
	if resolved, err := process.RealPath(path); err == nil && !isWithin(path, s.repo.top) {
		path = resolved
	}
	return s.own(path)
}

// own returns the side's counterpart of a path in the working tree, and any other path as it is.
func (s *side) own(path string) string {
	if relative, err := filepath.Rel(s.repo.top, path); err == nil && filepath.IsLocal(relative) {
		return filepath.Join(s.tree, relative)
	}
	return path
}

// toolFor leaves the workspace for a module that it does not use, which the go command would refuse.
func (s *side) toolFor(dir string) gotest.Tool {
	tool := s.tool
	if len(s.workspace) > 0 && !slices.Contains(s.workspace, moduleOf(dir)) {
		tool.Env = []string{"GOWORK=off"}
	}
	return tool
}

// moduleOf returns the folder of the nearest go.mod, or "".
func moduleOf(dir string) string {
	for !exists(filepath.Join(dir, "go.mod")) {
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// modulesWithBenchmarks returns the folders from which "./..." reaches every benchmark under root.
func modulesWithBenchmarks(root string) (starts []string) {
	_ = walkSources(root, func(path string) error { // a missing folder has none
		if !strings.HasSuffix(path, "_test.go") {
			return nil
		}
		start := moduleOf(filepath.Dir(path))
		if !isWithin(start, root) {
			start = root
		}
		if slices.Contains(starts, start) {
			return nil
		}
		// This only spares the listing of a module that cannot have any.
		if source, err := os.ReadFile(path); err != nil || bytes.Contains(source, []byte("Benchmark")) {
			starts = append(starts, start)
		}
		return nil
	})
	return starts
}

// walkSources visits the files under root, but not the folders that "./..." leaves out.
func walkSources(root string, visit func(path string) error) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir
		case !entry.IsDir():
			return visit(path)
		case path != root && isLeftOut(entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
}

func isLeftOut(folder string) bool {
	// A module cache, which CI jobs often keep inside the repository, has "@" before each version.
	return folder == "testdata" || folder == "vendor" || folder[0] == '.' ||
		folder[0] == '_' || strings.Contains(folder, "@")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
