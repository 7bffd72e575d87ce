// Package callgrind sets valgrind's callgrind up to count each instruction, and reads what it writes.
//
// It counts write-backs from its last cache only, so each level of the host takes a run of its own.
package callgrind

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// WhyNot returns nil if instructions can be counted here.
func WhyNot() error {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return errors.New("counting needs valgrind, on Linux for x86-64 or arm64")
	}
	if _, err := exec.LookPath("valgrind"); err != nil {
		return errors.New("valgrind is not on PATH: install the valgrind package")
	}
	return nil
}

// Run is one way to count.
type Run struct {
	Cache Cache
	// Flow also follows the jumps and simulates the predictor, which one run of a program must.
	Flow   bool
	Output string
	// PerProcess keeps the files of a process apart from those of its forks.
	PerProcess bool
	// Stoppable lets [Run.StopCounting] reach it.
	Stoppable bool
	// Waits leaves it to the program to switch the instrumentation on.
	Waits bool
}

// How many times as long code takes under callgrind.
const (
	LeastSlower     = 50 // than on a core that stalls often
	UsuallySlower   = 150
	MostSlower      = 400 // than on one that seldom does
	SlowerUncounted = 5
)

// Args returns the command under which the program is to run.
func (r Run) Args(more ...string) []string {
	c, output := r.Cache, strings.ReplaceAll(r.Output, "%", "%%")
	if r.PerProcess {
		output += ".%p"
	}
	args := []string{
		"valgrind", "-q", "--tool=callgrind", "--fair-sched=yes",
		"--callgrind-out-file=" + output,
		"--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no",
		"--cache-sim=yes", "--simulate-wb=yes",
		// A tiny first level lets the last one see nearly every access.
		fmt.Sprintf("--D1=%d,2,%d", 4*c.Line, c.Line), fmt.Sprintf("--I1=32768,8,%d", c.Line),
		fmt.Sprintf("--LL=%d,%d,%d", c.Size(), c.ways, c.Line),
	}
	if r.Stoppable {
		args = append(args, "--vgdb=yes", r.controlPipes())
	} else {
		args = append(args, "--vgdb=no")
	}
	if r.Waits {
		args = append(args, "--instr-atstart=no")
	}
	if r.Flow {
		args = append(args, "--branch-sim=yes", "--collect-jumps=yes")
	}
	return append(args, more...)
}

func (r Run) controlPipes() string {
	return "--vgdb-prefix=" + filepath.Join(filepath.Dir(r.Output), "vgdb")
}

// StopCounting returns the command that has a run go on uncounted, some ten times as fast. It keeps the counts so far.
func (r Run) StopCounting(pid int) []string {
	// A program that is waiting is left alone until it wakes.
	return []string{"vgdb", r.controlPipes(), fmt.Sprint("--pid=", pid), "--max-invoke-ms=0", "dump", "-c", "instrumentation", "off"}
}

// GoEnv keeps a Go program from the signals that callgrind cannot follow. It also
// holds the collector back, which a profile measures, and without which the counts repeat.
func GoEnv() []string {
	return []string{
		"GODEBUG=" + strings.TrimPrefix(os.Getenv("GODEBUG")+",asyncpreemptoff=1", ","),
		"GOGC=off", "GOMEMLIMIT=" + cmp.Or(os.Getenv("GOMEMLIMIT"), "2GiB"),
	}
}

// Explain names the cause of a run's failure, from what it printed.
func Explain(err error) error {
	switch {
	case strings.Contains(err.Error(), "SIGILL"):
		return fmt.Errorf("valgrind cannot run one of its instructions; it lacks AVX-512, AMX and SVE: %w", err)
	case strings.Contains(err.Error(), "v4 microarchitecture"):
		return errors.New("valgrind lacks AVX-512, which GOAMD64=v4 needs: build it with GOAMD64=v3")
	case strings.Contains(err.Error(), "debuginfo"):
		return errors.New("this valgrind cannot read the program's debugging information, as with clang's DWARF 5: " +
			"build it with -gdwarf-4, or install a later valgrind")
	case strings.Contains(err.Error(), "bug report"):
		return errors.New("valgrind itself aborted, as it does when a Go program handles a signal, such as a subprocess's")
	}
	return fmt.Errorf("under valgrind, %w", err)
}
