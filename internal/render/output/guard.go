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
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/atomicfile"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/orttrace"
	"github.com/ridgeline-go/ridgeline/internal/input/perfstat"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Content is what a file holds, as far as that decides what may replace it.
type Content int

// The contents. All but the first hold samples that cannot be taken again, and only their like may replace them.
const (
	Report Content = iota
	BenchmarkText
	SuiteText
	SavedProfile
	PerfCounts
	Evidence
	ModelTrace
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
		words := strings.FieldsFunc(os.ExpandEnv(arg), func(r rune) bool { return strings.ContainsRune(" \t\n=,;<>|&'\"()@", r) })
		if strings.HasPrefix(arg, "-") && len(arg) > 2 {
			words = append(words, arg[2:])
		}
		for _, word := range append(words, arg) {
			if _, err := os.Stat(word); err == nil && isSame(path, word) {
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
	const extensions = ".go .s .asm .inc .c .h .cc .cpp .cxx .hh .hpp .m .mm .rs .zig .d .nim .f .f90 .cu .cl .java .kt .scala .clj " +
		".cs .fs .swift .dart .hs .ml .ex .erl .py .pyx .r .jl .rb .php .pl .lua .js .mjs .jsx .ts .tsx .vue .css .scss " +
		".sh .bash .zsh .ps1 .bat .awk .proto .sql .tmpl .y .mk .cmake .bazel .bzl .gradle .nix .tf"
	const names = "go.mod go.sum go.work go.work.sum makefile gnumakefile dockerfile jenkinsfile cmakelists.txt cargo.toml cargo.lock"
	name := strings.ToLower(filepath.Base(path))
	return slices.Contains(strings.Fields(extensions), filepath.Ext(name)) || slices.Contains(strings.Fields(names), name)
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
	if evidence.MayStart(head) {
		return Evidence
	}
	if orttrace.MayStart(head) && holds(`"op_name"`) {
		return ModelTrace
	}
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && holds(`"metadata"`) && holds(`"schema_version"`) {
		return SavedProfile
	}
	if file, err := benchtext.Parse(bytes.NewReader(head)); err == nil {
		switch {
		case slices.ContainsFunc(file.Runs, isOfAHost):
			return SuiteText
		case len(file.Others)+len(file.Runs) > 0:
			return BenchmarkText
		}
	}
	if runs, err := perfstat.Read(bytes.NewReader(head)); err == nil && slices.ContainsFunc(runs, isPerfs) {
		return PerfCounts
	}
	return Report
}

// isOfAHost tells a run of the suite from the few cases that come with a user's benchmarks.
func isOfAHost(run *benchtext.Run) bool {
	return !slices.ContainsFunc(run.Facts, func(l record.Line) bool { return l.Run != nil && l.Run.Options.Incidental })
}

// isPerfs takes more than a number and a word on a line, which any text may have.
func isPerfs(run *topdown.Run) bool {
	isPerfsEvent := func(c topdown.Count) bool { return perfsEvent.MatchString(string(c.Event)) }
	return run.Command != "" || len(run.TopDown) > 0 || slices.ContainsFunc(run.Counts, isPerfsEvent)
}

var perfsEvent = regexp.MustCompile(`^(?:cycles|instructions|branches|[\w-]+-(?:cycles|clock|faults|misses|loads|switches)|[a-z]+_\w+\.[\w.]+)$`)
