package benchtext

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// What package testing and the go command print. A benchmark may have left text
// without a newline before any of it, so most of these need not start a line.
var (
	testLog  = regexp.MustCompile(`^\S+\.go:\d+: (.*)`)
	unitLine = regexp.MustCompile(`(?:^|\s)(Unit \S+ .*)`)
	outcome  = regexp.MustCompile(`--- (?:SKIP|FAIL): Benchmark(\S*)(?: \((\D.*)\)$)?`)
	success  = regexp.MustCompile(`(?:^|[^\pL\d])PASS$|\bok\s+\S+\s+(?:[\d.]+s|\(cached\))(?:\s|$)|^ok\s{2,}\S+$`)
	failure  = regexp.MustCompile(`--- FAIL: (?:Benchmark|Test|Fuzz|Example).*|FAIL\s+\S+\s+(?:[\d.]+s|\[[a-z ]+\])$`)
	// A benchmark may print these too, so they count only if no PASS follows.
	likelyFailure = regexp.MustCompile(`^(?:--- FAIL|FAIL\b|panic: |fatal error: |signal: |SIG[A-Z]+: |exit status [1-9])`)
	stackTrace    = regexp.MustCompile(`^goroutine \d+ .*\]:$`)
)

// IsFailure reports whether a line, or what follows a benchmark's name on it, may tell of a failure.
func IsFailure(line []byte) bool {
	if name, found := findName(line); found && name.padded {
		line = name.rest
	}
	return likelyFailure.Match(bytes.TrimSpace(line)) || failure.Match(line)
}

// cleanLine deals with the current line, or passes it on to benchfmt.
func (p *parser) cleanLine() error {
	// Indented results come from pasted text; indented keys are test logs.
	text := p.line.Text
	indented := len(text) > 0 && (text[0] == ' ' || text[0] == '\t')
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	mayBeLog := text[0] == '\t' || bytes.HasPrefix(text, []byte("    "))
	text = bytes.TrimLeft(text, " \t")
	if mayBeLog {
		if message := testLog.FindSubmatch(text); message != nil && !p.hasDueResult(text) {
			p.lastLog = string(message[1])
			return nil
		}
	}
	if start := lastIndex(text, record.Prefix+`{"`); start >= 0 {
		return p.addFacts(text[:start], bytes.TrimSpace(text[start:]))
	}
	if p.readHeader(text) || p.readResult(text) {
		return nil
	}
	p.readOther(bytes.TrimSpace(text), indented)
	return nil
}

// readOther takes a line that is not part of a result or a header.
func (p *parser) readOther(text []byte, indented bool) {
	// The tests for words keep the expressions off most of what a benchmark prints.
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	switch {
	case has("--- SKIP: Benchmark"):
		p.addOutcome(text, "it was skipped")
	case has("FAIL") && failure.Match(text):
		p.addOutcome(text, "it failed")
		p.suspect(failure.Find(text))
		p.confirmFailures()
		p.block.open = false
	case likelyFailure.Match(text):
		p.suspect(text)
		p.block.open = p.block.open && string(text) != "FAIL"
	case (has("PASS") || has("ok")) && success.Match(text) && !p.started.awaited:
		p.failures = nil
		if p.block.first != "" || p.block.headed {
			p.blocks.last = p.block
		}
		p.endBlock()
		p.checkTimedEnd(text)
		p.keep([]byte("PASS"))
	case has("Unit ") && unitLine.Match(text):
		p.addUnitFacts(unitLine.FindSubmatch(text)[1])
	case !p.block.open && stackTrace.Match(text):
		p.confirmFailures()
	case (IsTestEvent(text) || p.line.Unfinished && text[0] == '{') && !json.Valid(text):
		p.problems.add(p.line.Number, "a line of JSON is cut off or damaged")
	case p.line.Unfinished:
		p.readCutLine(text)
	case !indented:
		p.readLabel(text)
	}
}

// readCutLine takes a last line that lacks its newline, and is nothing whole.
func (p *parser) readCutLine(text []byte) {
	p.MayLackSome = true
	starts := func(word string) bool { return bytes.HasPrefix([]byte(word), text) }
	switch {
	case len(text) > 1 && starts(record.Prefix+`{"`):
		p.problems.add(p.line.Number, damagedFacts)
	case starts("goos: ") || starts("Benchmark"):
		p.block.open = true
	}
}

// addOutcome ends the benchmark that has started, and makes a gap of any that the line names.
func (p *parser) addOutcome(text []byte, what string) {
	if p.lastLog != "" {
		what += ": " + p.lastLog
	}
	if found := outcome.FindSubmatch(text); found != nil {
		p.addGap(string(found[1]), cmp.Or(string(found[2]), what), bytes.HasPrefix(found[0], []byte("--- FAIL")))
		if !bytes.HasPrefix(p.started.name, append([]byte(namePrefix), found[1]...)) {
			p.abandon()
		}
	}
	p.started, p.lastLog = started{}, ""
}

func (p *parser) suspect(text []byte) {
	if len(p.failures) < maxRemarks {
		p.failures = append(p.failures, remark{p.line.Number, strings.Join(strings.Fields(string(text)), " ")})
	}
}

func (p *parser) confirmFailures() {
	for _, f := range p.failures {
		p.problems.add(f.line, f.text)
	}
	p.failures = nil
}
