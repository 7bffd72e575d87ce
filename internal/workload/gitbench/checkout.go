package gitbench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// repository is the user's, which is only ever read.
type repository struct {
	scratch *process.Scratch
	top     string
	prefix  string // from top to where the command runs
}

func openRepository(ctx context.Context, scratch *process.Scratch, dir string) (repository, error) {
	output, err := repository{scratch: scratch, top: dir}.git(ctx, nil, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return repository{}, fmt.Errorf("--git needs a git repository: %w", err)
	}
	top, prefix, _ := strings.Cut(output, "\n")
	top, err = process.RealPath(top)
	return repository{scratch, top, prefix}, err
}

func (r repository) git(ctx context.Context, env []string, args ...string) (string, error) {
	return r.scratch.Output(ctx, process.Command{Dir: r.top, Env: env, Args: append([]string{"git"}, args...)})
}

// resolve returns a revision's commit. In a shallow clone its error says how to fetch one.
func (r repository) resolve(ctx context.Context, revision string) (string, error) {
	commit, err := r.git(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err == nil {
		return commit, nil
	}
	if shallow, _ := r.git(ctx, nil, "rev-parse", "--is-shallow-repository"); shallow != "true" {
		return "", fmt.Errorf("git knows no commit %q", revision)
	}
	return "", fmt.Errorf("this shallow clone lacks %q. Fetch it with:\n  %s", revision, fetchCommand(revision))
}

func fetchCommand(revision string) string {
	const hashLength = 40
	plain := !strings.ContainsFunc(revision, func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-", r)
	}) && !strings.HasPrefix(revision, "-")
	switch branch, remote := strings.CutPrefix(revision, "origin/"); {
	case plain && remote:
		return fmt.Sprintf("git fetch --depth=1 origin %s:refs/remotes/origin/%[1]s", branch)
	case plain && strings.Trim(revision, "0123456789abcdef") != "":
		return fmt.Sprintf("git fetch --depth=1 origin %s:%[1]s", revision)
	case plain && len(revision) >= hashLength:
		return "git fetch --depth=1 origin " + revision
	}
	return "git fetch --unshallow origin"
}

// checkOut writes a commit's files into tree, by way of an index of its own:
// `git worktree` would leave a record behind if the command were killed.
func (r repository) checkOut(ctx context.Context, commit, tree string) error {
	index := filepath.Join(r.scratch.Dir, "index")
	defer os.Remove(index)
	env := []string{"GIT_INDEX_FILE=" + index}
	private := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false"}
	for _, args := range [][]string{
		{"read-tree", "--no-recurse-submodules", commit},
		{"checkout-index", "--all", "--prefix=" + filepath.ToSlash(tree) + "/"},
	} {
		if _, err := r.git(ctx, env, append(private, args...)...); err != nil {
			return err
		}
	}
	return r.checkOutSubmodules(ctx, commit, tree)
}

// checkOutSubmodules passes over one that the working tree has not set up, since neither side has that.
func (r repository) checkOutSubmodules(ctx context.Context, commit, tree string) error {
	entries, err := r.git(ctx, nil, "ls-tree", "-rz", "--full-tree", commit)
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		link, isSubmodule := strings.CutPrefix(entry, "160000 commit ")
		pinned, path, _ := strings.Cut(link, "\t")
		inner := repository{scratch: r.scratch, top: filepath.Join(r.top, path)}
		if isSubmodule && !exists(inner.top) {
			return fmt.Errorf("the submodule %s has been moved or removed since, "+
				"so its files at that commit are not at hand", path)
		}
		if !isSubmodule || !exists(filepath.Join(inner.top, ".git")) {
			continue
		}
		if _, err := inner.git(ctx, nil, "cat-file", "-e", pinned+"^{commit}"); err != nil {
			return fmt.Errorf("the submodule %s lacks its commit %s: fetch that in its folder", path, pinned)
		}
		if err := inner.checkOut(ctx, pinned, filepath.Join(tree, path)); err != nil {
			return fmt.Errorf("the submodule %s: %w", path, err)
		}
	}
	return nil
}
