package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ridgeline-go/ridgeline/internal/host/atomicfile"
)

// Unfinished is benchmark text that stands in an output while there is no result yet. No gate passes it.
const Unfinished = "FAIL\tridgeline [the run did not finish]\n"

// Checkpoint replaces a file with the text so far, so that it is never an earlier run's, however this one ends.
// It does nothing for a stream, which can be written only once.
func Checkpoint(path string, text []byte) error {
	if IsStandard(path) || !atomicfile.Replaces(path) {
		return nil
	}
	return WriteTo(nil, path, Text(path, text).Write)
}

// Clear removes an earlier run's output before a long run, for the same reason.
func Clear(path string) error {
	if IsStandard(path) || !atomicfile.Replaces(path) {
		return nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Keep writes a measurement. If the file cannot be written, as on a full disk, the text goes to standard instead.
func Keep(standard io.Writer, path string, text []byte) error {
	write := Text(path, text).Write
	if IsStandard(path) {
		return write(standard)
	}
	err := atomicfile.Write(path, write)
	if err != nil && write(standard) == nil {
		return fmt.Errorf("%w; the text is on standard output instead", err)
	}
	return err
}
