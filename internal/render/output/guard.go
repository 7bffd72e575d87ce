package output

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/atomicfile"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
)

// Content is what a file holds, as far as that decides what may replace it.
type Content int

// The contents. The last three hold samples that cannot be taken again, and only their like may replace them.
const (
	Report Content = iota
	BenchmarkText
	SavedProfile
	PerfCounts
)

// Target is a file that a command will write. One without a path is none.
type Target struct {
	Path    string
	Content Content
}

// Guard refuses a command's outputs, before any work, if writing them would fail or harm something.
type Guard struct {
	// Uses holds the other files that the command reads or writes.
	Uses []string
	// Command is a program that it runs, with its arguments.
	Command []string
}

// Check takes all of a command's outputs at once.
func (g Guard) Check(targets ...Target) error {
	targets = slices.DeleteFunc(targets, func(t Target) bool { return IsStandard(t.Path) })
	for i, t := range targets {
		if slices.ContainsFunc(targets[:i], func(other Target) bool { return isSame(t.Path, other.Path) }) && atomicfile.Replaces(t.Path) {
			return fmt.Errorf("cannot write %s twice: give each output a file of its own", t.Path)
		}
		if err := g.check(t); err != nil {
			return err
		}
	}
	return nil
}

func (g Guard) check(t Target) error {
	existing, err := os.Stat(t.Path)
	switch {
	case err == nil && existing.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", t.Path)
	case err == nil && !existing.Mode().IsRegular():
		return nil // a terminal can be both
	}
	if use := g.useOf(t.Path); use != "" {
		return fmt.Errorf("the output would overwrite %s", use)
	}
	if !atomicfile.Replaces(t.Path) {
		return nil // the shell has opened it
	}
	if target := resolved(t.Path); isSourceName(t.Path) || isSourceName(target) {
		return fmt.Errorf("cannot write %s: that is the name of source code", t.Path)
	}
	if err == nil {
		if err := checkExisting(t); err != nil {
			return fmt.Errorf("cannot write %s: %w", t.Path, err)
		}
	}
	return atomicfile.Probe(filepath.Dir(resolved(t.Path)))
}

// useOf says what else the command does with a file, or returns "".
func (g Guard) useOf(path string) string {
	if stdin, err := os.Stdin.Stat(); err == nil {
		if file, err := os.Stat(path); err == nil && os.SameFile(stdin, file) {
			return "the input on standard input"
		}
	}
	for _, name := range g.Uses {
		if isSame(path, name) {
			return "the input " + name
		}
	}
	for i, arg := range g.Command {
		if program, err := exec.LookPath(arg); i == 0 && err == nil && isSame(path, program) {
			return "the program " + arg
		}
		// An argument may hold a file's name after an option, or within a shell's command.
		words := strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune(" \t\n=,;<>|&'\"()@", r) })
		for _, word := range append(words, arg) {
			if isSame(path, word) {
				return "the input " + word + " of the command"
			}
		}
	}
	return ""
}

// isSame also tells files that do not exist yet.
func isSame(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	return b != "" && resolved(a) == resolved(b)
}

func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

func isSourceName(path string) bool {
	const extensions = ".go .s .c .h .cc .cpp .cxx .hh .hpp .m .rs .zig .f .f90 .cu .java .kt .cs .swift " +
		".py .rb .pl .lua .js .ts .sh .bash .ps1 .bat .proto .sql .tmpl .mk .cmake .bazel .bzl"
	const names = "go.mod go.sum go.work go.work.sum Makefile Dockerfile CMakeLists.txt Cargo.toml Cargo.lock BUILD"
	return slices.Contains(strings.Fields(extensions), strings.ToLower(filepath.Ext(path))) ||
		slices.Contains(strings.Fields(names), filepath.Base(path))
}

func checkExisting(t Target) error {
	if err := atomicfile.CheckUnprotected(t.Path); err != nil {
		return err
	}
	file, err := os.Open(t.Path)
	if errors.Is(err, fs.ErrPermission) {
		return errors.New("it cannot be read, so what it holds is not known")
	} else if err != nil {
		return err
	}
	defer file.Close()
	head := headOf(file)
	for _, magic := range []string{"\x7fELF", "#!", "MZ\x90", "\xcf\xfa\xed\xfe"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return errors.New("it is a program")
		}
	}
	if held := contentOf(head); held != Report && held != t.Content {
		return errors.New("it holds measurements, which cannot be taken again; name another file, or remove it first")
	}
	return nil
}

// headOf returns the start of a file's text, or as much of that as can be read.
func headOf(file io.Reader) []byte {
	const enough = 16 << 20
	text, err := input.Decode(file)
	if err != nil {
		return nil
	}
	head, _ := io.ReadAll(io.LimitReader(text, enough))
	return head
}

func contentOf(head []byte) Content {
	holds := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && holds(`"metadata"`) && holds(`"schema_version"`):
		return SavedProfile
	case holds("Performance counter stats for "), holds(`"counter-value"`), bytes.HasPrefix(head, []byte("# started on ")):
		return PerfCounts
	}
	if file, err := benchtext.Parse(bytes.NewReader(head)); err == nil && len(file.Others)+len(file.Runs) > 0 {
		return BenchmarkText
	}
	return Report
}
