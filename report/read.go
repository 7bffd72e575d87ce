package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
)

// Read returns the profile of one input. See [Builder.Add] for what that may be.
func Read(r io.Reader) (*Profile, error) {
	var b Builder
	if err := b.Add("", r); err != nil {
		return nil, err
	}
	return b.Profile()
}

// Builder merges inputs into one profile. Its zero value is ready.
type Builder struct {
	runs       []*run
	benchmarks []*Benchmark
	problems   []string
	rules      []workRule
}

// run is what one run of the suite, or one saved profile, says about a host.
type run struct {
	source       string
	metadata     Metadata
	topology     *Topology
	measurements []*Measurement
	skipped      []Skip
	// procs is the -N suffix of a run without host facts: all that tells of its size.
	procs string
}

// Add reads benchmark text or a saved profile, plain or gzipped, in UTF-8 or
// UTF-16. The text may come from `go test -v` or `-json`, or from a CI log.
// Errors and warnings call the input name.
func (b *Builder) Add(name string, r io.Reader) error {
	prefix := ""
	if name != "" {
		prefix = name + ": "
	}
	in, err := benchtext.Decode(r)
	if err == nil {
		head, _ := in.Peek(4096)
		if head = bytes.TrimSpace(head); isProfile(head) {
			err = b.addProfile(name, in)
		} else {
			err = b.addText(name, prefix, in)
		}
	}
	if err != nil {
		return fmt.Errorf("%s%w", prefix, err)
	}
	return nil
}

// isProfile tells a JSON document from `go test -json` and from text after a line of JSON logging.
func isProfile(head []byte) bool {
	return bytes.HasPrefix(head, []byte("{")) && !benchtext.IsTestEvent(head) &&
		!bytes.Contains(head, []byte("\nBenchmark")) && !bytes.Contains(head, []byte("\ngoos: "))
}

func noResults(problems []string) error {
	if len(problems) > 0 {
		return fmt.Errorf("no benchmark results (%s)", strings.Join(problems[:min(3, len(problems))], "; "))
	}
	return errors.New("no benchmark results: want the output of `go test -bench` or `ridgeline run`, or a saved profile")
}
