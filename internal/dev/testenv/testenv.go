// Package testenv finds what some tests need besides Go. Such a test skips on
// a machine without it, but fails when RIDGELINE_CI is set.
package testenv

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"flag"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Lacks skips the test, or under CI fails it.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("RIDGELINE_CI") != "" {
		t.Fatalf("CI must provide %s", what)
	}
	t.Skipf("needs %s", what)
}

// Program returns the path of a program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lacks(t, name+" on PATH")
	}
	return path
}

// Root returns the module's folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatalf("no go.mod above the working directory: %v", err)
	return ""
}

// Shared returns the files that match pattern in the recorded test data beside the checkout.
func Shared(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(Root(t), "..", "shared", "data", pattern))
	if len(paths) == 0 {
		Lacks(t, "../shared/data/"+pattern)
	}
	return paths
}

// Read returns a file's contents.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Go runs the go command in the module's folder with more environment, and returns its standard output.
func Go(t testing.TB, env []string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = Root(t), append(os.Environ(), env...), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s%s", strings.Join(args, " "), err, output, &stderr)
	}
	return string(output)
}

// Sysroot unpacks the parts of a recorded machine that describe its topology.
func Sysroot(t testing.TB, archive string) fs.FS {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := os.Open(archive)
	check(err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	check(err)
	dir := t.TempDir()
	for entries := tar.NewReader(unzipped); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return os.DirFS(dir)
		}
		check(err)
		if !filepath.IsLocal(entry.Name) || strings.Contains(entry.Name, "/cpuidle/") ||
			strings.Contains(entry.Name, "/power/") {
			continue
		}
		path := filepath.Join(dir, entry.Name)
		check(os.MkdirAll(filepath.Dir(path), 0o777))
		switch entry.Typeflag {
		case tar.TypeSymlink:
			check(os.Symlink(entry.Linkname, path))
		case tar.TypeReg:
			data, err := io.ReadAll(entries)
			check(errors.Join(err, os.WriteFile(path, data, 0o666)))
		}
	}
}

// WriteFiles makes the files, whose names have slashes, under dir.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, contents := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
			os.WriteFile(path, []byte(contents), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// Check tries a property on the same cases in every run, unless -rapid.seed chooses others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	setUnlessGiven(t, "rapid.seed", "1")
	rapid.Check(t, property)
}

// FewChecks has rapid try fewer cases of a slow property, unless -rapid.checks says how many.
func FewChecks(t testing.TB) { setUnlessGiven(t, "rapid.checks", "12") }

func setUnlessGiven(t testing.TB, name, value string) {
	if option := flag.Lookup(name); option.Value.String() == option.DefValue {
		_ = option.Value.Set(value)
		t.Cleanup(func() { _ = option.Value.Set(option.DefValue) })
	}
}
