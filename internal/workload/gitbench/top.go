package gitbench

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// Top is some files at the top of a repository.
type Top struct {
	// Prefix leads from there to where the command runs.
	Prefix string
	// Files holds the contents by name, for each side.
	Files [2]map[string][]byte
}

// ReadTop reads at most limit bytes of those of the names that each side of BASE[..HEAD] has, without a checkout.
func ReadTop(ctx context.Context, dir, revisions string, names []string, limit int64) (top Top, err error) {
	both, err := splitRange(revisions)
	if err != nil {
		return top, err
	}
	scratch, err := process.NewScratch()
	if err != nil {
		return top, err
	}
	defer scratch.Close()
	repo, err := openRepository(ctx, scratch, dir)
	top.Prefix = repo.prefix
	for which := 0; which < len(both) && err == nil; which++ {
		if both[which] == "" {
			top.Files[which], err = ReadFiles(repo.top, names, limit)
		} else {
			top.Files[which], err = repo.readFiles(ctx, both[which], names, limit)
		}
	}
	return top, err
}

// ReadFiles reads at most limit bytes of those of the names that a folder has.
func ReadFiles(dir string, names []string, limit int64) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range names {
		file, err := os.Open(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			files[name], err = io.ReadAll(io.LimitReader(file, limit))
			file.Close()
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (r repository) readFiles(ctx context.Context, revision string, names []string, limit int64) (map[string][]byte, error) {
	commit, err := r.resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	found, err := r.paths(ctx, slices.Concat([]string{"ls-tree", "-z", "--name-only", commit, "--"}, names)...)
	files := map[string][]byte{}
	for i := 0; i < len(found) && err == nil; i++ {
		object := commit + ":" + found[i]
		// A partial clone fetches it now, so that what it prints of that is not taken for the file.
		if _, err := r.git(ctx, nil, "cat-file", "-s", object); err != nil {
			return nil, err
		}
		_, err = r.scratch.Stream(ctx, r.command(nil, "cat-file", "blob", object), func(blob io.Reader) (err error) {
			if files[found[i]], err = io.ReadAll(io.LimitReader(blob, limit)); err == nil {
				_, err = io.Copy(io.Discard, blob)
			}
			return err
		})
	}
	return files, err
}
