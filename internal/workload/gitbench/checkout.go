package gitbench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// checkOut makes tree what the working tree would be after `git checkout`: with a .git,
// as sparse as the user's, and with the same ignored files and the same contents from LFS.
// `git worktree` would leave a record behind if the command were killed.
func (r repository) checkOut(ctx context.Context, commit, tree string, ignored *ignoredFiles) error {
	if err := r.writeGitFolder(ctx, commit, tree); err != nil {
		return err
	}
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(tree, ".git", "index"), "GIT_WORK_TREE=" + tree}
	gitDir, err := r.git(ctx, nil, "rev-parse", "--absolute-git-dir")
	if err == nil {
		_, err = r.git(ctx, append(env, "GIT_DIR="+gitDir), "read-tree", "--no-recurse-submodules", "--reset", "-u", commit)
	}
	if err != nil {
		return err
	}
	entries, err := r.paths(ctx, "ls-tree", "-rz", "--full-tree", commit)
	for _, entry := range entries {
		facts, path, _ := strings.Cut(entry, "\t")
		if pinned, isSubmodule := strings.CutPrefix(facts, "160000 commit "); isSubmodule {
			err = errors.Join(err, r.checkOutSubmodule(ctx, pinned, path, tree, ignored))
		} else {
			err = errors.Join(err, r.fillFromLFS(path, tree))
		}
	}
	if err != nil {
		return err
	}
	return r.copyIgnored(ctx, tree, ignored)
}

// writeGitFolder makes a repository that has the user's commits and names. It does so
// by hand, since inside one of git's hooks `git init` would work on the user's.
func (r repository) writeGitFolder(ctx context.Context, commit, tree string) error {
	refs, err := r.git(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return err
	}
	files := map[string]string{
		"HEAD": commit + "\n", "objects/info/alternates": r.objects + "\n",
		"config": "[core]\nrepositoryformatversion = 0\nbare = false\n",
	}
	if r.hashes != "sha1" {
		files["config"] = "[core]\nrepositoryformatversion = 1\nbare = false\n[extensions]\nobjectformat = " + r.hashes + "\n"
	}
	if refs != "" {
		files["packed-refs"] = refs + "\n"
	}
	if shallow, err := os.ReadFile(filepath.Join(r.common, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	folder := filepath.Join(tree, ".git")
	return errors.Join(writeFiles(folder, files), os.MkdirAll(filepath.Join(folder, "refs"), 0o777))
}

// checkOutSubmodule passes over one that the working tree has not set up, since neither side has that.
func (r repository) checkOutSubmodule(ctx context.Context, commit, path, tree string, ignored *ignoredFiles) error {
	folder := filepath.Join(r.top, path)
	switch {
	case !exists(filepath.Join(tree, path)): // it is outside a sparse checkout
		return nil
	case !exists(folder):
		return fmt.Errorf("the submodule %s has been moved or removed since, so its files at that commit are not at hand", path)
	case !exists(filepath.Join(folder, ".git")):
		return nil
	}
	inner, err := openRepository(ctx, r.scratch, folder)
	if err != nil {
		return fmt.Errorf("the submodule %s: %w", path, err)
	}
	if _, err := inner.git(ctx, nil, "cat-file", "-e", commit+"^{commit}"); err != nil {
		return fmt.Errorf("the submodule %s lacks its commit %s: fetch that in its folder", path, commit)
	}
	if err := inner.checkOut(ctx, commit, filepath.Join(tree, path), ignored); err != nil {
		return fmt.Errorf("the submodule %s: %w", path, err)
	}
	return nil
}
