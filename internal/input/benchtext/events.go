package benchtext

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/input"
)

// IsTestEvent reports whether text starts with a line of `go test -json`.
func IsTestEvent(text []byte) bool {
	if !bytes.HasPrefix(text, []byte("{")) {
		return false
	}
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.Contains(first, []byte(`"Action":`))
}

var action = regexp.MustCompile(`"Action": ?"(?:output|start|run|pause|cont|pass|fail|skip|bench|attr|artifacts|build-\w+)"`)

// eventStart returns where in a line an event starts, after any prefix, or -1.
func eventStart(line []byte) int {
	if !bytes.Contains(line, []byte(`"Action":`)) {
		return -1
	}
	at := action.FindIndex(line)
	if at == nil {
		return -1
	}
	start := bytes.IndexByte(line[:at[0]], '{')
	if name, _ := findName(line[:max(start, 0)]); name.padded {
		return -1 // the benchmark printed it
	}
	return start
}

// maxPartial limits the packages that can be in mid-line at once.
const maxPartial = 64

// plainLines gives the lines that `go test` would have printed without -json,
// which splits one result over the Output fields of several events.
type plainLines struct {
	source  *input.Unprefixed
	ready   []input.Line
	partial map[string][]byte // by package
}

func (p *plainLines) next() (input.Line, error) {
	for len(p.ready) == 0 {
		line, err := p.source.Next()
		if errors.Is(err, io.EOF) && len(p.partial) > 0 {
			p.flush(line.Number)
			continue
		}
		start := eventStart(line.Text)
		if err != nil || start < 0 || !p.addEvent(line.Text[start:], line.Number) {
			return line, err // the next stage names any damage
		}
	}
	line := p.ready[0]
	p.ready = p.ready[1:]
	return line, nil
}

func (p *plainLines) addEvent(data []byte, number int) (valid bool) {
	var event struct{ Package, Output string }
	if json.Unmarshal(data, &event) != nil {
		return false
	}
	text := append(p.partial[event.Package], event.Output...) //nolint:gocritic // stored again below
	for {
		whole, rest, found := bytes.Cut(text, []byte("\n"))
		if !found {
			break
		}
		p.ready = append(p.ready, input.Line{Text: input.StripEscapes(whole), Number: number})
		text = rest
	}
	delete(p.partial, event.Package)
	if len(p.partial) == maxPartial {
		p.flush(number)
	}
	if len(text) > 0 {
		p.partial[event.Package] = input.Shorten(text)
	}
	return true
}

func (p *plainLines) flush(lastLine int) {
	for _, pkg := range slices.Sorted(maps.Keys(p.partial)) {
		p.ready = append(p.ready, input.Line{Text: p.partial[pkg], Number: lastLine, Unfinished: true})
	}
	clear(p.partial)
}
