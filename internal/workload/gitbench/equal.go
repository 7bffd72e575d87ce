package gitbench

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/settings"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// changedFiles returns the paths, from the repository's top, that differ between the sides.
func (s *Session) changedFiles(ctx context.Context) ([]string, error) {
	repo, args := s.sides[Base].repo, []string{"diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=none"}
	for _, side := range s.sides {
		if side.isCheckout() {
			args = append(args, side.commit)
		}
	}
	names, err := repo.paths(ctx, append(args, "--")...)
	if err == nil && !s.sides[Head].isCheckout() {
		var untracked []string
		untracked, err = repo.paths(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		names = append(names, slices.DeleteFunc(untracked, func(name string) bool { return isSavedResult(s.sides[Head].path(name)) })...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains(settings.Names(), name) || sameFile(s.sides[Base].path(name), s.sides[Head].path(name), false)
	}), err
}

// isSavedResult tells the files that an earlier run, such as another shard, has saved in the working tree.
func isSavedResult(path string) bool {
	if name := filepath.Base(path); !strings.HasPrefix(name, "base") && !strings.HasPrefix(name, "head") {
		return false
	}
	start, _ := ReadFiles(filepath.Dir(path), []string{"base.txt"}, int64(len(record.Prefix))) // one that cannot be read is not ours
	return string(start["base.txt"]) == record.Prefix
}

func (s *side) path(file string) string { return filepath.Join(s.tree, file) }

// mayBeHeader tells a file that C or assembly could include.
func mayBeHeader(file string) bool {
	return filepath.Ext(file) != ".go" && !isProse(file)
}

func (s *Session) mayHaveOtherHeaders() bool { return slices.ContainsFunc(s.changed, mayBeHeader) }

// stateOf returns a word that changes with a commit, and with the contents of a working tree's files that may be headers.
func (s *side) stateOf(commit string, files []string) string {
	hashes := []byte(commit)
	for _, file := range files {
		if mayBeHeader(file) && !s.isCheckout() {
			hashes = fmt.Appendln(hashes, file, hashOf(s.path(file)))
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(hashes))
}

// checkSparse refuses a change to packages that were asked for, but that a sparse checkout has on neither side.
func (s *Session) checkSparse() error {
	for _, file := range s.changed {
		if filepath.Ext(file) != ".go" || exists(s.sides[Base].path(file)) || exists(s.sides[Head].path(file)) {
			continue
		}
		for _, pattern := range s.runner.Packages {
			folder, recursive := strings.CutSuffix(pattern, "/...")
			root, dir := filepath.Join(s.sides[Head].dir, folder), filepath.Dir(s.sides[Head].path(file))
			if dir == root || recursive && (isWithin(dir, root) || !strings.HasPrefix(pattern, ".")) {
				return fmt.Errorf("%s has changed, but is outside this sparse checkout: add its folder with "+
					"`git sparse-checkout add`, or name only packages that are here", file)
			}
		}
	}
	return nil
}

// checkEqual refuses a package that would meet a file on other terms on one side than on the other.
func (s *Session) checkEqual(pkg string, sides [2]*inputs) error {
	for which, in := range sides {
		side := s.sides[which]
		// A file that the code cannot be seen to use is no reason to refuse: a repository's pictures are often in LFS.
		uses := func(file string) bool {
			return in.names(file) || isTestData(file) && isWithin(side.path(file), in.dir)
		}
		for _, file := range s.changed {
			other := s.sides[1-which].path(file)
			if pointerIn(side.path(file)) != "" && exists(other) && pointerIn(other) == "" && uses(file) {
				return fmt.Errorf("%s may read %s, of which %s has only the git-lfs pointer: "+
					"get the contents with `git lfs fetch` for a commit, or `git lfs pull` for the working tree",
					pkg, file, side.label)
			}
		}
		for _, path := range side.ignored.leftOut {
			if file := filepath.ToSlash(side.relative(path)); uses(file) {
				return fmt.Errorf("%s may read %s, which git ignores and which could not be copied for %s: it has over "+
					"%d files or 1 GiB, or cannot be read. Move it out of the repository, and leave a link", pkg, file,
					side.label, mostIgnoredFiles)
			}
		}
		if made, from := s.staleProduct(side, in); made != "" {
			return fmt.Errorf("%s uses %s, which git ignores, so %s would get the working tree's. It may be made "+
				"from %s, which has changed: commit it, or compare two files from `ridgeline bench`", pkg, made, side.label, from)
		}
	}
	return nil
}

// staleProduct returns an ignored file that looks generated and that the package uses, and a
// changed file that may go into it: one that is not plainly built into the package itself.
func (s *Session) staleProduct(side *side, in *inputs) (made, from string) {
	built := map[string]bool{}
	for _, source := range in.sources {
		for _, name := range source.Files() {
			built[filepath.Join(source.Dir, name)] = true
		}
	}
	isCode := func(path string) bool {
		file, mode := filepath.ToSlash(side.relative(path)), side.ignored.copied[path]
		isProgram := in.mayDo.StartsPrograms && mode.IsRegular() && mode&0o111 != 0 && in.named[filepath.Base(path)]
		return isProgram || built[path] && isSource(file) && !slices.Contains(strings.Split(file, "/"), "vendor")
	}
	products := slices.DeleteFunc(slices.Sorted(maps.Keys(side.ignored.copied)), func(path string) bool { return !isCode(path) })
	for _, file := range s.changed {
		for _, product := range products {
			isNew := !exists(side.path(file)) && filepath.Ext(file) == ".go"
			if !isProse(file) && (!built[product] || !built[side.path(file)] && !isNew) {
				return side.relative(product), file
			}
		}
	}
	return "", ""
}
