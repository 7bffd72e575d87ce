package evidence

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	format = "ridgeline-evidence"
	// Version is that of the files that are written.
	Version = 1
	// MaxBytes limits a file, uncompressed.
	MaxBytes = 256 << 20
)

// ErrTooLarge is the error for a file over MaxBytes.
var ErrTooLarge = errors.New("the evidence is larger than the limit of 256 MiB, uncompressed")

// envelope starts a file, so that its first bytes tell what it is.
type envelope struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type saved struct {
	envelope
	*File
}

// Write refuses what [Read] would.
func (f *File) Write(w io.Writer) error {
	text, err := json.Marshal(saved{envelope{format, Version}, f})
	switch {
	case err != nil:
		return err
	case len(text) >= MaxBytes:
		return fmt.Errorf("%w: survey fewer benchmarks at once", ErrTooLarge)
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

// Read takes decoded text. What it returns refers only to what it holds, and its numbers are in range.
func Read(r io.Reader) (*File, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the evidence is cut off or damaged: %w", err)
	case len(text) > MaxBytes:
		return nil, ErrTooLarge
	}
	file := saved{File: &File{}}
	err = json.Unmarshal(text, &file)
	switch {
	case err != nil && file.Format == "" && MayStart(text):
		return nil, fmt.Errorf("the evidence is cut off or damaged: %w", err)
	case file.Format != format:
		return nil, errors.New("it is not the evidence of a survey, which `ridgeline survey --evidence FILE` writes")
	case file.Version > Version:
		return nil, fmt.Errorf("the evidence has format version %d, and this Ridgeline reads up to %d: upgrade it", file.Version, Version)
	case err == nil && file.Version < 1:
		err = errors.New("it has no version")
	case err == nil:
		err = file.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the evidence is damaged: %w", err)
	}
	return file.File, nil
}

// IsNext reports whether a reader goes on with a JSON object, as evidence does and no pprof profile can.
func IsNext(r *bufio.Reader) bool {
	const blanks = 64
	head, _ := r.Peek(blanks) // a shorter file is what it is
	// A profile starts with a line feed too, which a length follows.
	return bytes.HasPrefix(bytes.TrimLeft(head, " \t\r\n"), []byte("{"))
}

// MayStart reports whether a file that begins with some text is evidence, whole or not.
func MayStart(text []byte) bool {
	const head = 100
	return bytes.Contains(text[:min(len(text), head)], []byte(`"`+format+`"`))
}
