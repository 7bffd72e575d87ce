// Package compiler reads why Go's compiler put a value on the heap, or did not inline a function, from its log in JSON.
package compiler

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Flag has the compiler write its log into a folder. That must be a new one, since a compilation from the cache writes nothing.
func Flag(dir string) string {
	return "-json=0," + (&url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(dir))}).String()
}

// Remark is one decision.
type Remark struct {
	Kind            record.DecisionKind
	Subject, Reason string
	file            string
}

// Remarks is the decisions of some packages, by line.
type Remarks map[line][]Remark

// line leaves the folder out, since a binary built with -trimpath has another.
type line struct {
	file   string
	number int
}

// diagnostic is an entry of the log, as the Language Server Protocol has it. The first of a log only names its file.
type diagnostic struct {
	File               string
	Range              span
	Code, Message      string
	RelatedInformation []struct {
		Location struct {
			URI   string
			Range span
		}
		Message string
	}
}

type span struct{ Start struct{ Line int } }

// Read adds the logs in a folder.
func (r Remarks) Read(folder fs.FS) error {
	logs, err := fs.Glob(folder, "*/*.json")
	for _, name := range logs {
		log, failure := folder.Open(name)
		if failure == nil {
			failure = errors.Join(r.add(log), log.Close())
		}
		err = errors.Join(err, failure)
	}
	return err
}

func (r Remarks) add(log io.Reader) error {
	var file string
	for entries := json.NewDecoder(log); entries.More(); {
		var d diagnostic
		if err := entries.Decode(&d); err != nil {
			return fmt.Errorf("the compiler's log: %w", err)
		}
		remark := Remark{file: file}
		switch subject, escapes := strings.CutSuffix(d.Message, " escapes to heap"); {
		case d.File != "":
			file = filepath.Clean(d.File)
		case escapes:
			remark.Kind, remark.Subject, remark.Reason = record.Escape, brief(subject), d.lastStep()
		case d.Code == "cannotInlineFunction":
			remark.Kind, remark.Reason = record.NotInlined, brief(d.Message)
		}
		if remark.Kind != "" {
			at := line{filepath.Base(file), d.Range.Start.Line}
			r[at] = append(r[at], remark)
		}
	}
	return nil
}

// lastStep returns the one by which a value reaches the heap.
func (d *diagnostic) lastStep() string {
	for i, related := range slices.Backward(d.RelatedInformation) {
		flow := strings.TrimSpace(strings.TrimPrefix(related.Message, "escflow:"))
		if step, isStep := strings.CutPrefix(flow, "from "); isStep {
			// A step that was inlined has the place of the call, and then its own.
			at := related.Location
			for _, inlined := range d.RelatedInformation[i+1:] {
				if inlined.Message != "inlineLoc" {
					break
				}
				at = inlined.Location
			}
			file, _ := url.PathUnescape(path.Base(at.URI))
			return fmt.Sprintf("%s at %s:%d", brief(step), file, at.Range.Start.Line)
		}
	}
	return ""
}

var compilersResult = regexp.MustCompile(`~r\d+`)

// brief keeps both ends of a long expression, since the kind of a step is at its end.
func brief(text string) string {
	const end = 50
	text = compilersResult.ReplaceAllString(strings.ReplaceAll(text, "go.shape.", ""), "result")
	if runes := []rune(text); len(runes) > 2*end {
		return string(runes[:end]) + "…" + string(runes[len(runes)-end:])
	}
	return text
}

// On returns a line's remarks, with each subject once.
func (r Remarks) On(file string, number int) (found []Remark) {
	for _, remark := range r[line{filepath.Base(file), number}] {
		isKnown := slices.ContainsFunc(found, func(known Remark) bool { return known.Kind == remark.Kind && known.Subject == remark.Subject })
		isElsewhere := filepath.IsAbs(file) && filepath.IsAbs(remark.file) && filepath.Clean(file) != remark.file
		if !isKnown && !isElsewhere {
			found = append(found, remark)
		}
	}
	return found
}
