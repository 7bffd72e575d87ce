package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// leaveChildren prints its scratch folder, a child's pid and that of one that leaves its group.
const leaveChildren = `touch $TMPDIR/left; sleep 600 & child=$!; setsid sleep 600 & echo $TMPDIR $child $!`

func waitUntilGone(t *testing.T, line string) {
	t.Helper()
	fields := strings.Fields(line)
	if len(fields) != 3 {
		t.Fatalf("got %q", line)
	}
	gone := func() bool {
		_, err := os.Stat(fields[0])
		for _, pid := range fields[1:] {
			// A process that has ended has no command line, even if nobody has reaped it.
			if arguments, _ := os.ReadFile("/proc/" + pid + "/cmdline"); len(arguments) > 0 {
				return false
			}
		}
		return err != nil
	}
	for start := time.Now(); !gone(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("some of these are left: %s", line)
		}
	}
}

func mustScratch(t *testing.T) *Scratch {
	scratch, err := NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	return scratch
}

func TestNothingIsLeftAfterClose(t *testing.T) {
	scratch := mustScratch(t)
	line, err := scratch.Output(t.Context(), Command{Args: []string{"sh", "-c", "exec 2>&1; " + leaveChildren}})
	scratch.Close()
	if err != nil {
		t.Fatal(err)
	}
	waitUntilGone(t, line)
}

func TestNothingIsLeftAfterAKill(t *testing.T) {
	if os.Getenv("TO_BE_KILLED") != "" {
		_, _ = mustScratch(t).Stream(context.Background(),
			Command{Args: []string{"sh", "-c", leaveChildren + "; wait"}},
			func(r io.Reader) error {
				_, err := io.Copy(os.Stdout, r)
				return err
			})
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "TO_BE_KILLED=1")
	output, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	_, _ = cmd.Process.Kill(), cmd.Wait()
	waitUntilGone(t, line)
}

func TestAReaderThatGivesUpEndsTheProgram(t *testing.T) {
	scratch := mustScratch(t)
	defer scratch.Close()
	_, err := scratch.Stream(t.Context(), Command{Args: []string{"yes"}},
		func(io.Reader) error { return io.ErrShortBuffer })
	if !errors.Is(err, io.ErrShortBuffer) {
		t.Errorf("got %v", err)
	}
}

func TestAnExcerptIsShort(t *testing.T) {
	got := Excerpt(fmt.Appendf(nil, "%s\n%s", strings.Repeat("y", 1000), strings.Repeat("x\n", 100)))
	if got != strings.Repeat("y", 300)+"…\n"+strings.Repeat("x\n", 19)+"…" {
		t.Errorf("got %q", got)
	}
}

func TestTheChildrenOfAUsersProgramMayFinish(t *testing.T) {
	scratch, err := NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Close()
	done := filepath.Join(t.TempDir(), "done")
	command := Command{Args: []string{"sh", "-c", `(sleep 0.3; touch $0) >/dev/null 2>&1 &`, done}, IsUsers: true}
	if _, err := scratch.Output(t.Context(), command); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(done); err != nil {
		t.Error(err)
	}
}
