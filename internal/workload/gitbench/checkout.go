package gitbench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// repository is the user's, which is only ever read.
type repository struct {
	dir    string // where the command runs
	top    string
	prefix string // from top to dir
}

func openRepository(ctx context.Context, dir string) (repository, error) {
	output, err := gotest.Output(gotest.Command(ctx, dir, "git", "rev-parse", "--show-toplevel", "--show-prefix"))
	if err != nil {
		return repository{}, fmt.Errorf("--git needs a git repository: %w", err)
	}
	top, prefix, _ := strings.Cut(output, "\n")
	return repository{cmp.Or(dir, "."), top, prefix}, nil
}

func (r repository) git(ctx context.Context, env []string, args ...string) (string, error) {
	cmd := gotest.Command(ctx, r.top, "git", args...)
	cmd.Env = append(os.Environ(), env...)
	return gotest.Output(cmd)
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

// checkOut writes a commit's files under scratch, by way of an index of its
// own: `git worktree` would leave a record behind if the command were killed.
// It returns the folder that corresponds to the current one.
func (r repository) checkOut(ctx context.Context, commit, scratch string) (string, error) {
	tree := filepath.Join(scratch, "tree")
	if err := os.MkdirAll(filepath.Join(tree, r.prefix), 0o777); err != nil {
		return "", err
	}
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	private := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false"}
	for _, args := range [][]string{
		{"read-tree", commit},
		{"checkout-index", "--all", "--prefix=" + filepath.ToSlash(tree) + "/"},
	} {
		if _, err := r.git(ctx, env, append(private, args...)...); err != nil {
			return "", fmt.Errorf("checking out %.12s: %w", commit, err)
		}
	}
	return filepath.Join(tree, r.prefix), nil
}
