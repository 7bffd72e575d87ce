package benchtext

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

const (
	maxCleanLine = 60 << 10 // benchfmt stops for good at 64 KiB
	maxLabels    = 32
	maxLabel     = 256 // bytes of a key or a value
)

var (
	failure = regexp.MustCompile(`^(--- FAIL|FAIL\b|panic: |fatal error: |signal: |SIG[A-Z]+: |exit status [1-9])`)
	// What is left of a result when the benchmark printed after its name.
	resultTail = regexp.MustCompile(`^\d+\s+[\d.]+ \S+/\S`)
)

// cleanLine deals with the current line, or passes it on to benchfmt.
func (p *parser) cleanLine() error {
	// Indented results come from pasted text; indented keys are test logs.
	indented := bytes.IndexAny(p.line.Text, " \t") == 0
	p.line.Text = bytes.TrimSpace(p.line.Text)
	switch text := p.line.Text; {
	case len(text) == 0:
	case isResult(text):
		p.dropOrphan()
		p.cleanResult()
	case bytes.HasPrefix(text, []byte(record.Prefix)):
		return p.addFacts()
	case bytes.HasPrefix(text, []byte("Unit ")):
		p.addDirection(string(text))
	case isSuccess(text):
		p.dropOrphan()
		p.Unclosed = false
	case p.orphan.Text != nil && resultTail.Match(text):
		p.line.Text = slices.Concat(p.orphan.Text, []byte(" "), text)
		p.orphan = input.Line{}
		p.cleanResult()
	case failure.Match(text):
		p.problem(p.line, string(text))
		p.Unclosed = false
	case IsTestEvent(text) || p.line.Unfinished && text[0] == '{':
		p.problem(p.line, "a line of JSON is cut off or damaged")
	case !indented && p.orphan.Text == nil:
		p.cleanLabel()
	}
	return nil
}

func (p *parser) pass(text []byte) {
	p.clean.Write(text)
	p.clean.WriteByte('\n')
}

// isResult tells "BenchmarkFoo" from prose such as "Benchmarking" and "Benchmark results".
func isResult(text []byte) bool {
	rest, found := bytes.CutPrefix(text, []byte("Benchmark"))
	if !found {
		return false
	}
	first, _ := utf8.DecodeRune(rest)
	if unicode.IsSpace(first) {
		return resultTail.Match(bytes.TrimSpace(rest))
	}
	return !unicode.IsLower(first) && first != ':'
}

func isSuccess(text []byte) bool {
	first, rest := cutField(text)
	return string(text) == "PASS" || string(first) == "ok" && len(rest) > 0
}

// cutField parts a line's first word from the rest.
func cutField(text []byte) (first, rest []byte) {
	gap := bytes.IndexAny(text, " \t")
	if gap < 0 {
		return text, nil
	}
	return text[:gap], bytes.TrimSpace(text[gap:])
}

// cleanResult passes a whole result on, and keeps a name whose numbers may follow.
func (p *parser) cleanResult() {
	text := p.line.Text
	name, rest := cutField(text)
	switch {
	case len(rest) == 0: // -v prints each name on a line of its own
		if p.line.Unfinished {
			p.keepOrphan(name)
		}
	case bytes.HasPrefix(rest, []byte("--- SKIP")):
	case len(text) > maxCleanLine:
		p.leaveOut(errors.New("the line is longer than 60 KiB"))
	case rest[0] >= '0' && rest[0] <= '9':
		p.pass(text)
	case failure.Match(rest):
		p.problem(p.line, string(rest))
	case text[len(name)] == '\t' || bytes.Contains(text, []byte(" \t")): // as testing pads a name
		p.keepOrphan(name)
	}
}

func (p *parser) keepOrphan(name []byte) {
	p.orphan = input.Line{Text: slices.Clone(name), Number: p.line.Number}
}

func (p *parser) dropOrphan() {
	if p.orphan.Text != nil {
		p.problem(p.orphan, fmt.Sprintf("%s is cut off before its result", p.orphan.Text))
		p.orphan = input.Line{}
	}
}

// cleanLabel passes on what may be a "key: value" line, within limits that benchfmt lacks.
func (p *parser) cleanLabel() {
	text := p.line.Text
	key, _ := cutField(text)
	if !bytes.HasSuffix(key, []byte(":")) || len(key) > maxLabel || !unicode.IsLower(rune(key[0])) {
		return
	}
	seen := p.labelKeys[string(key)]
	if !seen && len(p.labelKeys) >= maxLabels && !isStandardKey(string(key[:len(key)-1])) {
		return
	}
	// Each `go test` starts with goos, and one that names no CPU must not inherit the last one's.
	if seen && string(key) == "goos:" {
		p.pass([]byte("cpu:"))
	}
	p.pass(text[:min(len(text), len(key)+1+maxLabel)])
	p.labelKeys[string(key)], p.context = true, nil
}
