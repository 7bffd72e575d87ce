package hook

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// CanTrap reports whether a binary that was prepared for pauses can tell which functions it enters.
func CanTrap(env gotest.GoEnv) bool { return env.GOOS == "linux" && env.GOARCH == "amd64" }

// Traps is a file that a binary shares. For each function it holds a byte of state, the name and a zero.
// The binary sets a breakpoint in each at its start, and again after each [Begin].
type Traps struct{ path string }

const (
	trapUnset = '?'
	trapSet   = '-'
	trapHit   = '!'
)

// NewTraps takes the functions' names as the linker has them.
func NewTraps(path string, functions []string) (Traps, error) {
	var text []byte
	for _, name := range functions {
		text = fmt.Appendf(text, "%c%s\x00", trapUnset, name)
	}
	return Traps{path}, os.WriteFile(path, text, 0o600)
}

// Request returns the variable with which a binary sets them.
func (t Traps) Request() string { return "RIDGELINE_TRAPS=" + t.path }

// Take returns the functions that were entered since the last call. Call it while the binary waits for an order, or after its end.
func (t Traps) Take() (entered []string, err error) {
	text, err := os.ReadFile(t.path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(t.path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	offset := 0
	for entry := range bytes.SplitAfterSeq(text, []byte{0}) {
		if len(entry) < 2 {
			break
		}
		switch entry[0] {
		case trapSet:
		case trapHit:
			// Only this byte is written, since another goroutine may be hitting another trap.
			if _, err := file.WriteAt([]byte{trapSet}, int64(offset)); err != nil {
				return nil, err
			}
			entered = append(entered, string(entry[1:len(entry)-1]))
		default:
			return nil, errors.New("the process could not set breakpoints in its code")
		}
		offset += len(entry)
	}
	return entered, nil
}
