// Package survey finds a Go benchmark's operations and bytes without any
// annotation. Time comes from a native run, split by a CPU profile. Counts come
// from runs under callgrind, with each executed instruction decoded and classed.
package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// Options says what to survey.
type Options struct {
	Package string
	Bench   string
	Tags    string
	// Caches overrides the sizes of the simulated caches, which are this host's.
	Caches map[roofline.Level]int64
	// Progress is told of each step as it starts.
	Progress func(message string)
	// Note is told of each caveat, which the text holds too.
	Note func(note string)
}

type surveyor struct {
	Options
	scratch *process.Scratch
	binary  gotest.Binary
	program *program
	caches  []cache
	landmarks
}

// Run surveys the matching benchmarks and writes benchmark text to w. It goes
// on past a benchmark that cannot be surveyed, and returns the errors of all such.
func Run(ctx context.Context, options Options, w io.Writer) error {
	var decode instr.Decoder
	switch runtime.GOOS + "/" + runtime.GOARCH {
	case "linux/amd64":
		decode = instr.X86
	case "linux/arm64":
		decode = instr.ARM64
	default:
		return errors.New("a survey needs Linux on x86-64 or arm64; " +
			"elsewhere, declare the work with roofline.Work or `report --work`")
	}
	if _, err := exec.LookPath("valgrind"); err != nil {
		return errors.New("valgrind is not on PATH, and a survey counts instructions with it: install the valgrind package")
	}
	s := &surveyor{Options: options}
	var err error
	if s.caches, err = hostCaches(topology.Detect(), options.Caches); err != nil {
		return err
	}
	if s.scratch, err = process.NewScratch(); err != nil {
		return err
	}
	defer s.scratch.Close()
	names, failures, err := s.build(ctx)
	if err != nil {
		return err
	}
	s.program = newProgram(s.binary.Path, decode)
	if s.landmarks, err = s.program.landmarks(); err != nil {
		return err
	}

	for i, name := range names {
		progress := func(step string) { s.Progress(fmt.Sprintf("[%d/%d] %s: %s", i+1, len(names), name, step)) }
		if err := s.survey(ctx, name, progress, w); err != nil && ctx.Err() == nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errors.Join(failures...)
}

// build returns the names of the matching benchmarks, and the errors of those that failed when they were listed.
func (s *surveyor) build(ctx context.Context) (names []string, failures []error, err error) {
	pattern, err := benchmatch.Compile(cmp.Or(s.Bench, "."))
	if err != nil {
		return nil, nil, err
	}
	s.Progress("building " + s.Package)
	tool := gotest.Tool{Scratch: s.scratch, Tags: s.Tags}
	packages, err := tool.List(ctx, "", s.Package)
	if err != nil {
		return nil, nil, err
	}
	if len(packages) != 1 {
		return nil, nil, fmt.Errorf("%s names %d packages with tests, and a survey takes one", s.Package, len(packages))
	}
	flags, err := allowChildren(ctx, tool, packages[0])
	if err != nil {
		return nil, nil, err
	}
	// Without DWARF, which valgrind reads slowly; positions come from Go's own line table.
	s.binary, err = gotest.Builder{Flags: flags}.Build(ctx, packages[0], filepath.Join(s.scratch.Dir, "test"), "-ldflags=-w")
	if err != nil {
		return nil, nil, err
	}
	listings, err := s.binary.List(ctx, pattern, "1x")
	var gaps []error
	for _, listing := range listings {
		if listing.Failure != nil {
			failures = append(failures, fmt.Errorf("%s: %w", listing.Function, listing.Failure))
			continue
		}
		for _, series := range listing.Result.Others {
			names = append(names, series.Name)
		}
		for _, gap := range listing.Result.Gaps {
			gaps = append(gaps, fmt.Errorf("%s is not surveyed: %s", gap.Name, gap.Reason))
			s.Note(gaps[len(gaps)-1].Error() + ".")
		}
	}
	if err == nil && len(names) == 0 {
		all := cmp.Or(process.Excerpt([]byte(strings.Join(s.binary.Benchmarks, "\n"))), "none")
		err = cmp.Or(errors.Join(slices.Concat(failures, gaps)...),
			fmt.Errorf("no benchmark in %s matches %q. It has:\n%s", s.binary.ImportPath, s.Bench, all))
	}
	return names, failures, err
}

func (s *surveyor) survey(ctx context.Context, name string, progress func(string), w io.Writer) error {
	progress("timing")
	timed, err := s.timeNatively(ctx, name)
	if err != nil {
		return err
	}
	iterations := timed.iterationsToCount()
	progress(fmt.Sprintf("counting %d× under callgrind, once for each of %d caches", iterations, len(s.caches)))
	counted, err := s.count(ctx, name, iterations)
	if err != nil {
		return err
	}
	findings, err := analyse(s.program, timed, counted, s.caches)
	if err != nil {
		return err
	}
	for _, note := range findings.Notes {
		s.Note(name + ": " + note)
	}
	return findings.write(w)
}
