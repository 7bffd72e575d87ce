package benchtext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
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

// plainLines gives the lines that `go test` would have printed without -json,
// which splits one result over the Output fields of several events.
type plainLines struct {
	source  *input.Lines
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
		if err != nil || !IsTestEvent(line.Text) {
			return line, err
		}
		if err := p.addEvent(line); err != nil {
			return line, err
		}
	}
	line := p.ready[0]
	p.ready = p.ready[1:]
	return line, nil
}

func (p *plainLines) addEvent(line input.Line) error {
	var event struct{ Package, Output string }
	if err := json.Unmarshal(line.Text, &event); err != nil {
		p.ready = append(p.ready, line)
		return nil //nolint:nilerr // the next stage names the damage
	}
	text := append(p.partial[event.Package], event.Output...) //nolint:gocritic // stored again below
	for {
		whole, rest, found := bytes.Cut(text, []byte("\n"))
		if !found {
			break
		}
		p.ready = append(p.ready, input.Line{Text: input.StripEscapes(whole), Number: line.Number})
		text = rest
	}
	switch {
	case len(text) > input.MaxLine:
		return fmt.Errorf("line %d: its output line is longer than the limit of 1 MiB", line.Number)
	case len(text) == 0:
		delete(p.partial, event.Package)
	default:
		p.partial[event.Package] = text
	}
	return nil
}

func (p *plainLines) flush(lastLine int) {
	for _, pkg := range slices.Sorted(maps.Keys(p.partial)) {
		p.ready = append(p.ready, input.Line{Text: p.partial[pkg], Number: lastLine, Unfinished: true})
	}
	clear(p.partial)
}
