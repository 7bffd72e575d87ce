package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
)

// Limits on a saved profile. Its lists of benchmarks can be as long as the
// input allows, so it is read piece by piece, and only those pieces are limited.
const (
	maxEntry = 128 << 20 // one entry of those lists
	maxRest  = 32 << 20  // all else together
)

var errPieceTooLarge = errors.New("a part of it is larger than the limit of 32 MiB, or 128 MiB for a benchmark")

// profileStream reads the members of a profile's outer object.
type profileStream struct {
	*json.Decoder
	allowed    io.LimitedReader
	rest       map[string]json.RawMessage
	restSize   int64
	benchmarks []*profile.Benchmark
}

// readMembers returns the benchmarks, restored, and the rest as JSON.
func readMembers(r io.Reader) ([]*profile.Benchmark, []byte, error) {
	s := &profileStream{allowed: io.LimitedReader{R: r, N: maxRest}, rest: map[string]json.RawMessage{}}
	s.Decoder = json.NewDecoder(filling{&s.allowed})
	err := s.readObject()
	if err != nil && s.allowed.N == 0 {
		err = errPieceTooLarge
	}
	rest, marshalErr := json.Marshal(s.rest)
	return s.benchmarks, rest, errors.Join(err, marshalErr)
}

func (s *profileStream) readObject() error {
	if _, err := s.Token(); err != nil {
		return err
	}
	for s.More() {
		start := s.InputOffset()
		token, err := s.Token()
		if err != nil {
			return err
		}
		switch key, _ := token.(string); key {
		case "benchmarks":
			err = s.readList(s.readBenchmark)
		case "workloads", "byte_rates": // they follow from the benchmarks
			err = s.readList(func() error { return s.Decode(&struct{}{}) })
		default:
			var value json.RawMessage
			err = s.Decode(&value)
			if err == nil {
				s.rest[key] = value
			}
			s.restSize += s.InputOffset() - start
		}
		if err != nil {
			return err
		}
		s.allowed.N = max(0, maxRest-s.restSize)
	}
	if _, err := s.Token(); err != nil {
		return err
	}
	if _, err := s.Token(); !errors.Is(err, io.EOF) || s.allowed.N == 0 {
		return errors.New("there is more after its end")
	}
	return nil
}

func (s *profileStream) readList(readEntry func() error) error {
	switch token, err := s.Token(); {
	case err != nil || token == nil:
		return err
	case token != json.Delim('['):
		return fmt.Errorf("%.20v is not a list", token)
	}
	for s.More() {
		s.allowed.N = maxEntry
		if err := readEntry(); err != nil {
			return err
		}
	}
	_, err := s.Token()
	return err
}

func (s *profileStream) readBenchmark() error {
	var saved *Benchmark
	if err := s.Decode(&saved); err != nil {
		return err
	}
	b, err := saved.restore()
	s.benchmarks = append(s.benchmarks, b)
	return err
}

// filling fills each buffer. The decoder scans white space anew after each read, so short ones make that quadratic.
type filling struct{ io.Reader }

func (f filling) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = f.Reader.Read(p[n:])
		n += more
	}
	return n, err
}
