package input

import (
	"encoding/json"
	"errors"
	"io"
)

// JSONStream reads a document that may be as long as any input, in pieces that are each limited.
type JSONStream struct {
	*json.Decoder
	source filling
}

// NewJSONStream reads nothing until [JSONStream.Allow] is called. Past what that allows, it fails with tooLarge.
func NewJSONStream(r io.Reader, tooLarge error) *JSONStream {
	s := &JSONStream{source: filling{Reader: r, tooLarge: tooLarge}}
	s.Decoder = json.NewDecoder(&s.source)
	return s
}

// Allow sets how many bytes may be read from now on.
func (s *JSONStream) Allow(bytes int64) { s.source.left = max(0, bytes) }

// End refuses anything after the document.
func (s *JSONStream) End() error {
	switch _, err := s.Token(); {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, s.source.tooLarge):
		return err
	}
	return errors.New("there is more after its end")
}

// filling fills each buffer. The decoder scans white space anew after each read, so short ones make that quadratic.
type filling struct {
	io.Reader
	left     int64
	tooLarge error
}

func (f *filling) Read(p []byte) (n int, err error) {
	if f.left == 0 {
		return 0, f.tooLarge
	}
	for p = p[:min(int64(len(p)), f.left)]; n < len(p) && err == nil; {
		var more int
		more, err = f.Reader.Read(p[n:])
		n += more
	}
	f.left -= int64(n)
	return n, err
}
