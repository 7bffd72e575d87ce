package survey

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/workload/collect"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

type command struct {
	Settings
	collect.Command
}

// commandOf has one cache and no model of the core, to be quick.
func commandOf(t *testing.T, args ...string) command {
	testenv.Program(t, "valgrind")
	if runtime.GOARCH != "amd64" {
		t.Skip("has only been run on x86-64")
	}
	if _, err := perfevent.Sample([]int{0}, func() int { return 0 }); err != nil {
		t.Skip("sampling is refused here:", err)
	}
	return command{withCaches(l1Size), collect.Command{Args: args, Count: 2, Output: io.Discard}}
}

func compiled(t *testing.T, source string, flags ...string) string {
	program := filepath.Join(t.TempDir(), "program")
	if output, err := exec.Command(testenv.Program(t, "gcc"), append(flags, "-O2", "-o", program, source)...).
		CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

const stencil = "../../examples/c/stencil.c"

func surveyOf(t *testing.T, c command) (Result, *report.Workload, error) {
	result, err := RunCommand(t.Context(), c.Settings, c.Command)
	for _, w := range workloads(t, string(result.Text)) {
		return result, w, err
	}
	t.Fatal("no workload:", err)
	return result, nil, err
}

func wantNote(t *testing.T, w *report.Workload, pattern string) {
	t.Helper()
	if !slices.ContainsFunc(w.Notes, regexp.MustCompile(pattern).MatchString) {
		t.Errorf("no note matches %q: %q", pattern, w.Notes)
	}
}

func TestAProgramInCAgreesWithItsAlgebraInPprofToo(t *testing.T) {
	const sweeps, ops = 3, 3 * (4*998*998 + 1000*1000)
	for _, flags := range [][]string{{"-g", "-pie", "-fPIE"}, {"-g", "-no-pie"}} {
		result, w, err := surveyOf(t, commandOf(t, compiled(t, stencil, flags...), "3"))
		near(t, "operations", w.Ops, ops, 0.01)
		i := slices.IndexFunc(w.Parts, func(p *report.Workload) bool { return p.Name == "loop in sweep" })
		// So short a run may have no sample in the loop itself, but it has the loop's page faults.
		if err != nil || i < 0 || !strings.HasPrefix(w.Parts[i].Position, "stencil.c:1") || w.Parts[i].CumulativeShare == 0 {
			t.Fatalf("%v in %s", err, result.Text)
		}
		near(t, "the loop's operations", w.Parts[i].Ops, sweeps*4*998*998, 0.01)

		var saved bytes.Buffer
		if err := result.WritePprof(&saved); err != nil {
			t.Fatal(err)
		}
		p, err := profile.Parse(&saved)
		if err != nil {
			t.Fatal(err)
		}
		p.FilterSamplesByName(regexp.MustCompile(`^main$`), nil, nil, nil)
		for sampleType, want := range map[string]float64{"operations": ops, "core_bytes": w.Traffic[roofline.L1].Bytes} {
			column, _ := p.SampleIndexByName(sampleType)
			var total float64
			for _, s := range p.Sample {
				total += float64(s.Value[column])
			}
			near(t, sampleType+" beneath main", total, want, 0.01)
		}
	}
}

func TestAProgramThatCallsGonumAgreesWithItsAlgebra(t *testing.T) {
	program := filepath.Join(t.TempDir(), "gemm")
	testenv.Go(t, nil, "build", "-o", program, "./internal/survey/testdata/gemm")
	_, w, err := surveyOf(t, commandOf(t, program))
	// For each row of a block of 64, gonum also scales an element of a and compares it with 0.
	if near(t, "operations", w.Ops, 2*256*256*256*(1+1.0/64), 0.01); err != nil {
		t.Error(err)
	}
}

func TestEachRunGetsTheSameInputAndOnlyTheFirstIsHeard(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	c := commandOf(t, "tee", "-a", log)
	c.Settings = withCaches(l1Size, l2Size, l3Size) // for several counted runs
	var heard strings.Builder
	read, write, _ := os.Pipe()
	_, _ = write.WriteString("once\n")
	write.Close()
	c.Stdin, c.Output = read, &heard
	result, _, err := surveyOf(t, c)
	logged := string(testenv.Read(t, log))
	if runs := strings.Count(logged, "once\n"); err != nil || runs < 3 || len(logged) != 5*runs ||
		heard.String() != "once\n" {
		t.Errorf("%v: logged %q, and heard %q", err, logged, &heard)
	}
	if bytes.Contains(result.Text, []byte("once\n")) {
		t.Error("its output is in the survey's")
	}
}

func TestACoreThatHasNoWorkIsNotContention(t *testing.T) {
	_, w, _ := surveyOf(t, commandOf(t, compiled(t, "testdata/uneven.c", "-pthread")))
	if len(w.Causes) == 0 {
		t.Fatal("no causes")
	}
	for _, c := range w.Causes {
		if c.Cause == "contention" && c.Share > 0.05 {
			t.Errorf("got %+v", c)
		}
	}
}

func partNamed(w *report.Workload, name string) *report.Workload {
	if i := slices.IndexFunc(w.Parts, func(p *report.Workload) bool { return p.Name == name }); i >= 0 {
		return w.Parts[i]
	}
	return nil
}

func TestFunctionsOfOneNameStayApart(t *testing.T) {
	testenv.Program(t, "g++")
	result, _, err := surveyOf(t, commandOf(t, compiled(t, "testdata/namesakes.cpp", "-g")))
	if err != nil {
		t.Fatal(err)
	}
	called := map[float64]string{}
	for _, f := range result.Reports[0].Functions {
		if strings.HasPrefix(f.Name, "spin") {
			called[f.Called] = f.Name
		}
	}
	if called[1] == "" || called[1000] == "" || called[1] == called[1000] {
		t.Errorf("got %v", called)
	}
}

func TestTheKernelsTimeGoesToNoWrongLine(t *testing.T) {
	program := compiled(t, "testdata/kernel.c", "-g")
	t.Run("one long wait", func(t *testing.T) {
		if _, w, _ := surveyOf(t, commandOf(t, program, "sleep")); partNamed(w, explain.Blocked) == nil {
			t.Errorf("got %+v", w.Causes)
		}
	})
	t.Run("a few long calls", func(t *testing.T) {
		_, w, _ := surveyOf(t, commandOf(t, program))
		if wantNote(t, w, "their number does not tell"); w.Causes[0].Position != "" {
			t.Errorf("got %+v", w.Causes[0])
		}
	})
}

func TestNoGateGoesByTheInstructionsOfAParent(t *testing.T) {
	result, _, _ := surveyOf(t, commandOf(t, "sh", "-c", compiled(t, stencil)+" 1; true"))
	if regexp.MustCompile(`\d instructions/op`).Match(result.Text) {
		t.Errorf("got %s", result.Text)
	}
}

func TestWhatCannotBeSeenIsNamed(t *testing.T) {
	stripped := compiled(t, stencil, "-s")
	t.Run("stripped code", func(t *testing.T) {
		_, w, _ := surveyOf(t, commandOf(t, stripped, "2"))
		wantNote(t, w, "stripped of its symbols")
		near(t, "operations", w.Ops, 2*(4*998*998+1000*1000), 0.01)
	})
	t.Run("a failing exit", func(t *testing.T) {
		result, w, err := surveyOf(t, commandOf(t, "false"))
		if wantNote(t, w, "exit status 1"); err == nil || !bytes.Contains(result.Text, []byte("\nFAIL\n")) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("children", func(t *testing.T) {
		_, w, _ := surveyOf(t, commandOf(t, "sh", "-c", stripped+" 5; true"))
		wantNote(t, w, `children \(program\)`)
	})
	t.Run("an exec", func(t *testing.T) {
		_, w, _ := surveyOf(t, commandOf(t, "env", stripped, "5"))
		wantNote(t, w, "turns into .*program")
	})
	t.Run("a JIT", func(t *testing.T) {
		_, w, _ := surveyOf(t, commandOf(t, compiled(t, "testdata/jit.c")))
		wantNote(t, w, "made at run time")
	})
	t.Run("refused sampling", func(t *testing.T) {
		c := commandOf(t, stripped, "1")
		c.Sample = func([]int, func() int) (*perfevent.Stacks, error) { return nil, errors.New("not here") }
		_, w, err := surveyOf(t, c)
		if wantNote(t, w, "could not be sampled.*not here"); err != nil || w.Ops == 0 || len(w.Causes) > 0 {
			t.Errorf("%v: %+v", err, w)
		}
	})
	t.Run("a program that does not end", func(t *testing.T) {
		c := commandOf(t, stripped, "1000000")
		c.For = time.Second / 2
		_, w, _ := surveyOf(t, c)
		if wantNote(t, w, "stopped after"); w.GOPs != 0 || w.Instructions != nil {
			t.Errorf("a part of its counts stands for the whole: %+v", w)
		}
	})
}

func TestTheCountingIsStoppedAndNeverTheCommand(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	c := commandOf(t, compiled(t, "testdata/finish.c", "-g"), log)
	c.Count, c.MaxTime = 1, 2*time.Second
	_, w, err := surveyOf(t, c)
	wantNote(t, w, "counting was stopped")
	if got := string(testenv.Read(t, log)); err != nil || got == "" || strings.ReplaceAll(got, "start end ", "") != "" {
		t.Errorf("%v: the runs logged %q", err, got)
	}
}

func TestAServerIsAskedToStop(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	c := commandOf(t, "sh", "-c", `trap 'echo bye >>$0; exit' TERM; echo hello >>$0; sleep 100 & wait`, log)
	c.For, c.MaxTime = time.Second/2, 6*time.Second
	_, _ = RunCommand(t.Context(), c.Settings, c.Command)
	if got := string(testenv.Read(t, log)); !strings.HasPrefix(got, "hello\nbye\n") {
		t.Errorf("the runs logged %q", got)
	}
}

func TestACommandRunsAtMostTenTimesAndKeepsItsArguments(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	c := commandOf(t, "sh", "-c", "echo >>$0", log, "--password=MADEUP")
	var first string
	c.Count, c.Progress = 0, func(message string) { first = cmp.Or(first, message) }
	result, w, _ := surveyOf(t, c)
	if runs := len(testenv.Read(t, log)); runs > 10 || !strings.Contains(first, "at most 10 times") {
		t.Errorf("it ran %d times, after %q", runs, first)
	}
	if wantNote(t, w, "too few samples"); bytes.Contains(result.Text, []byte("MADEUP")) || bytes.Contains(result.Text, []byte(log)) {
		t.Errorf("got %s", result.Text)
	}
}

func TestAFirstRunThatDoesOtherWorkLeavesNothingToGate(t *testing.T) {
	program := compiled(t, "testdata/cached.c", "-g")
	for _, count := range []int{1, 3} {
		c := commandOf(t, program, filepath.Join(t.TempDir(), "cache"))
		c.Count = count
		result, w, err := surveyOf(t, c)
		if wantNote(t, w, "runs differ"); err != nil || w.Instructions != nil {
			t.Errorf("%d runs: got %v and %s", count, err, result.Text)
		}
	}
}

func TestACommandThatCanBeNeitherSampledNorCountedFails(t *testing.T) {
	c := commandOf(t, testenv.Program(t, "true"))
	t.Setenv("PATH", "")
	c.Sample = func([]int, func() int) (*perfevent.Stacks, error) { return nil, errors.New("not here") }
	_, w, err := surveyOf(t, c)
	wantNote(t, w, "not here")
	if wantNote(t, w, "valgrind is not on PATH"); err == nil {
		t.Error("it ended well")
	}
}
