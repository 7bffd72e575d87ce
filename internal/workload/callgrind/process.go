package callgrind

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// DumpWithin has callgrind write its counts out many times within a limit, so that a run can be cut there.
func DumpWithin(limit time.Duration) string {
	const blocksInAPart = 500_000 // for each second of the limit; it runs some ten million in one
	return fmt.Sprintf("--dump-every-bb=%.0f", blocksInAPart*min(max(limit.Seconds(), 1), 100))
}

// ReadProcess adds up the whole parts that one process of a run with PerProcess wrote.
// It also reports whether the last of them, from the process's end, is there.
func ReadProcess(output string, pid int) (trace Trace, ended bool, err error) {
	trace, stem := Trace{}, fmt.Sprintf("%s.%d", output, pid)
	add := func(path string) (whole bool, err error) {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.Contains(text, []byte("\ntotals: ")) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		part, err := parse(bytes.NewReader(text))
		trace.Add(part)
		return err == nil, err
	}
	for number, more := 1, true; more; number++ {
		if more, err = add(fmt.Sprintf("%s.%d", stem, number)); err != nil {
			return nil, false, err
		}
	}
	ended, err = add(stem)
	return trace, ended, err
}
