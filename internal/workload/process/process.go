// Package process runs other programs so that nothing of them is left: no
// process that they started, and no temporary file. On Unix that holds even if this program is killed.
package process

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input"
)

// Scratch is a temporary folder, and the programs that run with it as theirs.
type Scratch struct {
	Dir   string
	env   []string
	sweep func()
}

// marker is in the environment of all that a Scratch has started.
const marker = "RIDGELINE_SCRATCH"

// NewScratch makes the folder. Close it after the last program has returned.
func NewScratch() (*Scratch, error) {
	// Short, since a benchmark may put a socket in it, and their paths are limited.
	dir, err := os.MkdirTemp("", "ridgeline-")
	if err != nil {
		return nil, err
	}
	return scratchIn(dir)
}

// NewScratchFor gives the same new folder for the same purpose, unless that is taken. The
// go command reuses what it has compiled only for source that lies where it did before.
func NewScratchFor(purpose string) (*Scratch, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("ridgeline-%.5x", sha256.Sum256([]byte(purpose))))
	if os.Mkdir(dir, 0o700) != nil {
		return NewScratch()
	}
	return scratchIn(dir)
}

func scratchIn(dir string) (_ *Scratch, err error) {
	s := &Scratch{}
	s.Dir, err = RealPath(dir)
	temporary := filepath.Join(s.Dir, "t")
	if err == nil {
		err = os.Mkdir(temporary, 0o700)
	}
	if err == nil {
		s.sweep, err = startSweeper(s.Dir)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s.env = []string{marker + "=" + s.Dir + "/", "TMPDIR=" + temporary, "TMP=" + temporary}
	if os.Getenv("GOTMPDIR") != "" {
		s.env = append(s.env, "GOTMPDIR="+temporary)
	}
	return s, nil
}

// RealPath returns an absolute path without links.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Close ends what is still running, and removes the folder.
func (s *Scratch) Close() { s.sweep() }

// Command is a program and how to run it.
type Command struct {
	Dir  string
	Env  []string // besides this process's
	Args []string // the program first
	// Stdin is nil for no input.
	Stdin *os.File
	// Files are passed on after the standard three.
	Files []*os.File
	// Started, unless nil, is told of the program once it runs.
	Started func(Running)
	// IsUsers says that it may have files to finish. It is asked to stop before it is killed, and its children are waited for.
	IsUsers bool
}

// Grace is how long a user's program has to stop when asked, and its children after it.
const Grace = 10 * time.Second

// Running is a program that has started, and the process group that holds it and its children.
type Running struct{ PID, Group int }

// Exit is how a program ended. Its state is nil if it did not start.
type Exit struct {
	*os.ProcessState
	Elapsed time.Duration
	// Queued is how long its first thread was ready and had no core, or 0 if that is not known.
	Queued time.Duration
}

// BusyCores returns its CPU time over its elapsed time.
func (e Exit) BusyCores() float64 { return float64(e.UserTime()+e.SystemTime()) / float64(e.Elapsed) }

// Stream runs c, and has read take its two streams as one. An error from read ends it.
func (s *Scratch) Stream(ctx context.Context, c Command, read func(io.Reader) error) (Exit, error) {
	return s.run(ctx, c, nil, read)
}

// Output returns what c prints on standard output. Its error quotes the standard error.
func (s *Scratch) Output(ctx context.Context, c Command) (string, error) {
	var stdout, stderr bytes.Buffer
	_, err := s.run(ctx, c, &stderr, func(r io.Reader) error {
		_, err := stdout.ReadFrom(r)
		return err
	})
	if _, ran := errors.AsType[*exec.ExitError](err); ran && stderr.Len() > 0 {
		err = errors.New(Excerpt(stderr.Bytes()))
	}
	return strings.TrimSpace(stdout.String()), err
}

func (s *Scratch) run(ctx context.Context, c Command, stderr io.Writer,
	read func(io.Reader) error) (Exit, error) {
	// With a pipe of our own, Wait does not wait for the program's children to let go of it.
	output, input, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer output.Close()
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.WaitDelay = c.Dir, time.Second
	if c.IsUsers {
		cmd.WaitDelay = Grace
	}
	cmd.Env = slices.Concat(cmd.Environ(), s.env, c.Env)
	cmd.Stdout, cmd.Stderr = input, cmp.Or(stderr, io.Writer(input))
	if c.Stdin != nil {
		cmd.Stdin = c.Stdin
	}
	cmd.ExtraFiles = c.Files
	group, endGroup, err := startInGroup(cmd, c.IsUsers)
	started := time.Now()
	input.Close()
	if err != nil {
		return Exit{}, err
	}
	if c.Started != nil {
		c.Started(Running{cmd.Process.Pid, group})
	}
	exited, finished := make(chan struct{}), make(chan error, 1)
	go func() {
		err := read(&draining{output, exited})
		if err != nil {
			stop()
		}
		finished <- err
	}()
	queued := awaitQueuedTime(cmd.Process.Pid)
	waitErr := cmd.Wait()
	exit := Exit{cmd.ProcessState, time.Since(started), queued}
	if c.IsUsers {
		letChildrenEnd(group, running.Err() != nil)
	}
	endGroup()
	close(exited)
	if output.SetReadDeadline(time.Now().Add(patience)) != nil { // Windows' pipes have no deadlines
		defer time.AfterFunc(time.Second, func() { output.Close() }).Stop()
	}
	readErr := <-finished
	return exit, cmp.Or(ctx.Err(), readErr, waitErr)
}

// patience is how long a pipe may stay silent after its program has exited.
const patience = 100 * time.Millisecond

// draining reads a pipe that a child which left the process group may hold open.
type draining struct {
	pipe   *os.File
	exited <-chan struct{}
}

func (d *draining) Read(p []byte) (int, error) {
	select {
	case <-d.exited:
		// What the program wrote is in the pipe by now, however late this reads it.
		_ = d.pipe.SetReadDeadline(time.Now().Add(patience))
	default:
	}
	n, err := d.pipe.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

// Excerpt returns the first lines of a program's complaint.
func Excerpt(output []byte) string {
	const most, widest = 20, 300
	lines := strings.SplitN(strings.ReplaceAll(strings.TrimSpace(string(output)), "\t", "  "), "\n", most+1)
	if len(lines) > most {
		lines[most] = "…"
	}
	for i, line := range lines {
		if len(line) > widest {
			lines[i] = strings.ToValidUTF8(line[:widest], "") + "…"
		}
	}
	return strings.Join(lines, "\n")
}

// Transcript keeps the two ends of a program's output.
type Transcript struct{ text []byte }

func (t *Transcript) Write(p []byte) (int, error) {
	t.text = input.Shorten(append(t.text, p...))
	return len(p), nil
}

// Bytes returns what is kept.
func (t *Transcript) Bytes() []byte { return t.text }
