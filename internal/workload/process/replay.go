package process

import (
	"errors"
	"io"
	"os"
	"sync"
)

// Replay gives several runs the same standard input. It reads a pipe only as far
// as a run does, so one that never ends holds up no program that does not read it.
type Replay struct {
	source *os.File
	start  int64 // in a regular file
	spool  *os.File

	pulling sync.Mutex
}

const mostReplayed = 1 << 30

// NewReplay takes nil, a terminal or a device for no input.
func (s *Scratch) NewReplay(source *os.File) (r *Replay, err error) {
	info, err := source.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return &Replay{}, nil //nolint:nilerr // a closed input is none
	}
	r = &Replay{source: source}
	if info.Mode().IsRegular() {
		r.start, err = source.Seek(0, io.SeekCurrent)
	} else {
		r.spool, err = os.CreateTemp(s.Dir, "")
	}
	return r, err
}

// Open returns one run's input, which may be nil, and what to call after that run.
func (r *Replay) Open() (input *os.File, done func() error, err error) {
	nothing := func() error { return nil }
	if r.source == nil {
		return nil, nothing, nil
	}
	if r.spool == nil {
		_, err := r.source.Seek(r.start, io.SeekStart)
		return r.source, nothing, err
	}
	input, feed, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	failed := make(chan error, 1)
	go func() {
		defer feed.Close()
		failed <- r.feed(feed)
	}()
	return input, func() error {
		input.Close()
		select {
		case err := <-failed:
			return err
		default:
			return nil
		}
	}, nil
}

func (r *Replay) feed(to io.Writer) error {
	buffer := make([]byte, 64<<10)
	for offset := int64(0); offset <= mostReplayed; {
		n, err := r.readAt(buffer, offset)
		if n == 0 && !errors.Is(err, io.EOF) {
			return err
		}
		if _, closed := to.Write(buffer[:n]); n == 0 || closed != nil {
			return nil //nolint:nilerr // a program need not read it all
		}
		offset += int64(n)
	}
	return errors.New("its standard input is a pipe of over 1 GiB, which cannot be kept for each run: give it a file")
}

func (r *Replay) readAt(p []byte, offset int64) (int, error) {
	if n, _ := r.spool.ReadAt(p, offset); n > 0 {
		return n, nil
	}
	// An earlier run's reader may still be waiting for the pipe.
	r.pulling.Lock()
	defer r.pulling.Unlock()
	if n, _ := r.spool.ReadAt(p, offset); n > 0 {
		return n, nil
	}
	n, err := r.source.Read(p)
	if _, err := r.spool.WriteAt(p[:n], offset); err != nil {
		return 0, err
	}
	return n, err
}
