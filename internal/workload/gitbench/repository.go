package gitbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// repository is the user's, which is only ever read.
type repository struct {
	scratch *process.Scratch
	top     string
	prefix  string // from top to where the command runs
	// common is its .git folder, and objects one of ours that leads to those in it. What
	// a partial clone lacks is fetched into that, and not into the user's.
	common, objects string
	hashes          string // their kind, such as "sha1"
}

func openRepository(ctx context.Context, scratch *process.Scratch, dir string) (repository, error) {
	output, err := scratch.Output(ctx, process.Command{Dir: dir, Args: []string{
		"git", "rev-parse", "--show-toplevel", "--show-prefix", "--git-common-dir", "--show-object-format",
	}})
	lines := strings.Split(output, "\n")
	if err != nil || len(lines) != 4 {
		return repository{}, fmt.Errorf("--git needs a git repository: %w", cmp.Or(err, errors.New(output)))
	}
	r := repository{scratch: scratch, prefix: lines[1], common: lines[2], hashes: lines[3]}
	if r.top, err = process.RealPath(lines[0]); err != nil {
		return r, err
	}
	if !filepath.IsAbs(r.common) {
		r.common = filepath.Join(r.top, r.prefix, r.common)
	}
	if r.objects, err = os.MkdirTemp(scratch.Dir, "objects"); err != nil {
		return r, err
	}
	return r, writeFiles(r.objects, map[string]string{"info/alternates": filepath.Join(r.common, "objects") + "\n"})
}

func writeFiles(dir string, files map[string]string) (err error) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	}
	return err
}

func (r repository) git(ctx context.Context, env []string, args ...string) (string, error) {
	return r.scratch.Output(ctx, r.command(env, args...))
}

// command returns one that changes nothing in the repository, and starts none of its hooks.
func (r repository) command(env []string, args ...string) process.Command {
	command := []string{"git"}
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.splitIndex=false", "index.sparse=false",
		"diff.autoRefreshIndex=false", "gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false",
		"filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.clean=", "filter.lfs.required=false",
	} {
		command = append(command, "-c", setting)
	}
	env = append(slices.Clone(env), "GIT_OBJECT_DIRECTORY="+r.objects, "GIT_TERMINAL_PROMPT=0")
	return process.Command{Dir: r.top, Env: env, Args: append(command, args...)}
}

// paths runs a command that prints them with -z.
func (r repository) paths(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.git(ctx, nil, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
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
		// The name alone does not tell a tag from a branch.
		return fmt.Sprintf("git fetch --depth=1 origin tag %s || git fetch --depth=1 origin %[1]s:%[1]s", revision)
	case plain && len(revision) >= hashLength:
		return "git fetch --depth=1 origin " + revision
	}
	return "git fetch --unshallow origin"
}
