package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	testenv.WriteFiles(t, dir, map[string]string{"out": "old"})
	err := Write(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, strings.Repeat("new", 10_000))
		return io.ErrShortWrite
	})
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, io.ErrShortWrite) || string(testenv.Read(t, path)) != "old" || len(entries) != 1 {
		t.Errorf("got %v and the files %v", err, entries)
	}
}

func TestALinkIsFollowedAndTheModeKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Symlink(target, link),
		Write(link, text("new"))); err != nil {
		t.Fatal(err)
	}
	file, _ := os.Stat(target)
	if _, err := os.Readlink(link); err != nil || string(testenv.Read(t, target)) != "new" ||
		file.Mode().Perm() != 0o600 {
		t.Errorf("the link gives %v, and the target has the mode %v", err, file.Mode())
	}
}

func TestAMissingFolderIsNamed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "absent")
	for _, err := range []error{Probe(dir), Write(filepath.Join(dir, "out"), text(""))} {
		if !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), dir) ||
			strings.Contains(err.Error(), ".tmp") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAProbeLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	err := Probe(dir)
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("got %v and the files %v", err, entries)
	}
}

func text(contents string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, contents)
		return err
	}
}
