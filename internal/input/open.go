package input

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/redact"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Open calls read with the file at path, and with the name that messages should give it.
func Open(path string, stdin io.Reader, read func(name string, r io.Reader) error) error {
	if path == Stdin {
		return read("standard input", stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder: name a file in it, such as bench.txt", path)
	case info.Size() > MaxBytes:
		return fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return read(path, file)
}

// File is an input, and the name that a report gives it.
type File struct{ Path, Name string }

// ByName names files that are read together.
func ByName(paths []string) (files []File) {
	for i, name := range redact.FileNames(paths) {
		files = append(files, File{paths[i], name})
	}
	return files
}

// Open is like the function, but gives read the name for a report.
func (f File) Open(stdin io.Reader, read func(name string, r io.Reader) error) error {
	return Open(f.Path, stdin, func(name string, r io.Reader) error {
		if f.Path != Stdin {
			name = f.Name
		}
		return read(name, r)
	})
}

// Group is the files that were given one label.
type Group struct {
	Label      string
	IsLabelled bool // else it is one file, and has its name
	Files      []File
}

// ByLabel reads arguments of the form "[LABEL=]PATH". One without a label is a group of its own.
func ByLabel(args []string) (groups []Group) {
	labels, paths := make([]string, len(args)), slices.Clone(args)
	for i, arg := range args {
		label, path, labelled := strings.Cut(arg, "=")
		if _, err := os.Stat(arg); err != nil && labelled && label != "" {
			labels[i], paths[i] = label, path
		}
	}
	for i, file := range ByName(paths) {
		if at := slices.IndexFunc(groups, func(g Group) bool { return g.Label == labels[i] }); at >= 0 {
			groups[at].Files = append(groups[at].Files, file)
		} else {
			groups = append(groups, Group{cmp.Or(labels[i], file.Name), labels[i] != "", []File{file}})
		}
	}
	return groups
}
