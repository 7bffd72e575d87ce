package published

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/input"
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
	*input.JSONStream
	rest       map[string]json.RawMessage
	restSize   int64
	benchmarks []*profile.Benchmark
	nodes      []savedNode
}

// readMembers returns the long lists in the stream, and the rest as JSON.
func readMembers(r io.Reader) (*profileStream, []byte, error) {
	s := &profileStream{JSONStream: input.NewJSONStream(r, errPieceTooLarge), rest: map[string]json.RawMessage{}}
	s.Allow(maxRest)
	err := s.readObject()
	rest, marshalErr := json.Marshal(s.rest)
	return s, rest, errors.Join(err, marshalErr)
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
		case "nodes":
			err = s.readList(s.readNode)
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
		s.Allow(maxRest - s.restSize)
	}
	if _, err := s.Token(); err != nil {
		return err
	}
	return s.End()
}

func (s *profileStream) readList(readEntry func() error) error {
	switch token, err := s.Token(); {
	case err != nil || token == nil:
		return err
	case token != json.Delim('['):
		return fmt.Errorf("%.20v is not a list", token)
	}
	for s.More() {
		s.Allow(maxEntry)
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

func (s *profileStream) readNode() error {
	s.nodes = append(s.nodes, savedNode{})
	return s.Decode(&s.nodes[len(s.nodes)-1])
}
