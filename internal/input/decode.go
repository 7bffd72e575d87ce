// Package input turns what users hand over into lines of plain text. Its
// subpackages read those: benchmark text, perf's output and --work rules.
//
// [Open] finds a file or standard input, [Decode] undoes compression and
// encodings, and [Lines] and [Unprefixed] undo what terminals and logs add to each line.
package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes limits one input, after decompression.
const MaxBytes = 1 << 30

var errTooLarge = errors.New("larger than the limit of 1 GiB, uncompressed")

// Decode undoes gzip and whatever encoding a byte-order mark names, and limits the size.
func Decode(r io.Reader) (*bufio.Reader, error) {
	const bufferSize = 64 << 10
	raw := bufio.NewReaderSize(r, bufferSize)
	r = raw
	if head, _ := raw.Peek(2); bytes.Equal(head, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, fmt.Errorf("gzip: %w", err)
		}
		r = unzipped
	}
	text := transform.NewReader(Limit(r, MaxBytes, errTooLarge), unicode.BOMOverride(transform.Nop))
	return bufio.NewReaderSize(text, bufferSize), nil
}

// Limit returns a reader that fails with tooLarge after more than limit bytes.
func Limit(r io.Reader, limit int64, tooLarge error) io.Reader { return &limited{r, limit, tooLarge} }

type limited struct {
	io.Reader
	left     int64
	tooLarge error
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.left -= int64(n)
	if l.left < 0 {
		return 0, l.tooLarge
	}
	return n, err
}
