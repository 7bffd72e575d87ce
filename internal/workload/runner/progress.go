package runner

import (
	"bytes"
	"regexp"
	"slices"
)

// progress follows what a binary prints under -v. Only announced may be used before the process has ended.
type progress struct {
	functions []string // the package's
	announced chan struct{}
	partial   []byte

	// name is the benchmark that was announced last, with "Benchmark" and without -N.
	name    string
	results int // since then
	// ended says that package testing has printed its last line.
	ended bool
}

// A benchmark may have left text without a newline before either.
var (
	announcement = regexp.MustCompile(`(Benchmark[\pL\d_]*)(/\S*)?$`)
	resultLine   = regexp.MustCompile(`Benchmark\S* *\t *\d+\t`)
)

func (p *progress) Write(text []byte) (int, error) {
	const longestLine = 64 << 10
	for line := range bytes.Lines(text) {
		p.partial = append(p.partial, line...)
		if line[len(line)-1] == '\n' {
			p.read(bytes.TrimRight(p.partial, "\r\n"))
			p.partial = p.partial[:0]
		} else if len(p.partial) > longestLine {
			p.partial = p.partial[:0]
		}
	}
	return len(text), nil
}

func (p *progress) read(line []byte) {
	p.ended = p.ended || bytes.HasSuffix(line, []byte("PASS")) || string(line) == "FAIL"
	if !bytes.Contains(line, []byte("Benchmark")) || bytes.Contains(line, []byte("--- ")) {
		return
	}
	found := announcement.FindSubmatch(line)
	switch {
	case resultLine.Match(line):
		p.results++
	case found != nil && slices.Contains(p.functions, string(found[1])) && string(found[0]) != p.name:
		p.name, p.results, p.ended = string(found[0]), 0, false
	default:
		return
	}
	select {
	case p.announced <- struct{}{}:
	default:
	}
}
