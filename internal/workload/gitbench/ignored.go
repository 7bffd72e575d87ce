package gitbench

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// The most that is copied of one ignored folder. More is most likely a cache, or another language's packages.
const mostIgnoredFiles, mostIgnoredBytes = 20_000, 1 << 30

// ignoredFiles is what became of the working tree's in a checkout. Its paths are within that.
type ignoredFiles struct {
	copied  map[string]fs.FileMode
	leftOut []string // files and folders
}

// copyIgnored leaves the commit's own files as they are.
func (r repository) copyIgnored(ctx context.Context, tree string, ignored *ignoredFiles) error {
	entries, err := r.paths(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	if ignored.copied == nil {
		ignored.copied = map[string]fs.FileMode{}
	}
	for _, entry := range entries {
		files, err := r.filesUnder(entry)
		if err != nil {
			ignored.leftOut = append(ignored.leftOut, filepath.Join(tree, entry))
			continue
		}
		for _, file := range files {
			target := filepath.Join(tree, file.path)
			if _, err := os.Lstat(target); err == nil || ctx.Err() != nil {
				continue
			}
			if copyEntry(filepath.Join(r.top, file.path), target, file.info) != nil {
				ignored.leftOut = append(ignored.leftOut, target)
			} else {
				ignored.copied[target] = file.info.Mode()
			}
		}
	}
	return ctx.Err()
}

type foundFile struct {
	path string // from the repository's top
	info fs.FileInfo
}

func (r repository) filesUnder(entry string) (files []foundFile, err error) {
	var bytes int64
	err = filepath.Walk(filepath.Join(r.top, entry), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if path == r.scratch.Dir {
			return fs.SkipDir
		}
		relative, err := filepath.Rel(r.top, path)
		files, bytes = append(files, foundFile{relative, info}), bytes+info.Size()
		if len(files) > mostIgnoredFiles || bytes > mostIgnoredBytes {
			return errors.New("too much to copy")
		}
		return err
	})
	return files, err
}

func copyEntry(source, target string, info fs.FileInfo) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	switch {
	case info.IsDir():
		return os.Mkdir(target, 0o777)
	case info.Mode().IsRegular():
		return copyFile(source, target, info)
	}
	link, err := os.Readlink(source) // which fails for a socket or a pipe
	if err != nil {
		return err
	}
	return os.Symlink(link, target)
}

// copyFile gives the copy the mode and the time in info.
func copyFile(source, target string, info fs.FileInfo) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close(), os.Chtimes(target, info.ModTime(), info.ModTime()))
}
