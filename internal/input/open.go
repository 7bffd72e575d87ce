package input

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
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

// Group is the files that were given one label.
type Group struct {
	Label string
	Paths []string
}

// ByLabel reads arguments of the form "[LABEL=]PATH". One without a label is a group of its own.
func ByLabel(args []string) []Group {
	var groups []Group
	for _, arg := range args {
		label, path, labelled := strings.Cut(arg, "=")
		if _, err := os.Stat(arg); err == nil || !labelled || label == "" {
			groups = append(groups, Group{arg, []string{arg}})
			continue
		}
		if i := slices.IndexFunc(groups, func(g Group) bool { return g.Label == label }); i >= 0 {
			groups[i].Paths = append(groups[i].Paths, path)
		} else {
			groups = append(groups, Group{label, []string{path}})
		}
	}
	return groups
}
