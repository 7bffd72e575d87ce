// Package atomicfile writes files whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// Replaces reports whether Write would put a new file at path. It does not for a device,
// a pipe or a file that the shell has opened for this program, as /dev/stdout may be.
func Replaces(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return true
	}
	isDescriptor := strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
	return info.Mode().IsRegular() && !isDescriptor && standardStream(path) == nil
}

// standardStream returns the one that path is, or nil.
func standardStream(path string) *os.File {
	info, err := os.Stat(path)
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, ownErr := stream.Stat(); err == nil && ownErr == nil && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

// Write replaces the file at path with what write produces, and follows a link.
// What it cannot replace, it appends to.
func Write(path string, write func(io.Writer) error) error {
	if stream := standardStream(path); stream != nil {
		return buffered(stream, write)
	}
	if !Replaces(path) {
		return fill(path, os.O_WRONLY|os.O_APPEND, 0, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		if err := CheckUnprotected(path); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		mode = info.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".ridgeline-%x.tmp", rand.Uint64()))
	err := fill(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, write)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temporary)
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// CheckUnprotected refuses a file that may not be written, though a rename could replace it. The superuser is held to its mode too.
func CheckUnprotected(path string) error {
	const writable = 0o222
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		file.Close()
	}
	if errors.Is(err, fs.ErrPermission) || info.Mode()&writable == 0 {
		return errors.New("it is write-protected")
	}
	return nil
}

// Probe returns an error if files cannot be made in dir, so that long work is
// refused before it starts.
func Probe(dir string) error {
	file, err := os.CreateTemp(dir, ".ridgeline-*.tmp")
	if err == nil {
		// A full disk still takes an empty file.
		const room = 64 << 10
		_, err = file.Write(make([]byte, room))
		err = cmp.Or(err, file.Close(), os.Remove(file.Name()))
	}
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		return fmt.Errorf("cannot write in %s: %w", dir, cause.Err)
	}
	return err
}

func fill(path string, flags int, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return err
	}
	err = buffered(file, write)
	// Without this, a crash soon after the rename can leave neither the old contents nor the new.
	if err == nil && flags&os.O_CREATE != 0 {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func buffered(file *os.File, write func(io.Writer) error) error {
	w := bufio.NewWriter(file)
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}
