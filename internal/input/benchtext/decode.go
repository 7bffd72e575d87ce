package benchtext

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

// Limits on one input, after decompression.
const (
	MaxBytes = 1 << 30
	maxLines = 20_000_000
	maxLine  = 1 << 20
)

// ErrTooLarge refuses an input of more than MaxBytes.
var ErrTooLarge = errors.New("larger than the limit of 1 GiB, uncompressed")

const byteOrderMark = "\ufeff"

// Decode undoes gzip and UTF-16, drops a byte-order mark, and enforces MaxBytes.
func Decode(r io.Reader) (*bufio.Reader, error) {
	const bufferSize = 64 << 10
	in := bufio.NewReaderSize(r, bufferSize)
	if head, _ := in.Peek(2); bytes.Equal(head, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("gzip: %w", err)
		}
		in = bufio.NewReaderSize(unzipped, bufferSize)
	}
	head, _ := in.Peek(4)
	var text io.Reader = &limited{in, MaxBytes}
	// Without a mark, the zero halves of ASCII characters give UTF-16 away.
	switch {
	case len(head) < 4:
	case head[0] == 0xff && head[1] == 0xfe, head[0] != 0 && head[1] == 0 && head[3] == 0:
		text = transform.NewReader(text, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder())
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && head[1] != 0 && head[2] == 0:
		text = transform.NewReader(text, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder())
	}
	out := bufio.NewReaderSize(text, bufferSize)
	if head, _ := out.Peek(len(byteOrderMark)); string(head) == byteOrderMark {
		_, _ = out.Discard(len(head)) // cannot fail after Peek
	}
	return out, nil
}

type limited struct {
	io.Reader
	left int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}
