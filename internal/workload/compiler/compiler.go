// Package compiler reads why Go's compiler put a value on the heap, or did not inline a function.
package compiler

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Flag has the compiler print those reasons.
const Flag = "-m=2"

// Remark is one decision.
type Remark struct {
	Subject, Reason string
	file            string
}

// Remarks is the decisions of some packages. The zero value has none.
type Remarks struct {
	escapes, notInlined map[place][]*Remark
}

// place leaves the folder out, since a binary built with -trimpath has another.
type place struct {
	file string
	line int
}

var (
	message      = regexp.MustCompile(`^(.+?):(\d+):\d+: (.*)`)
	escapes      = regexp.MustCompile(`^(\S.*) escapes to heap(?: in .*)?:$`)
	flowStep     = regexp.MustCompile(`^\s+from (.*) at (.+?):(\d+)(?::\d+)?$`)
	cannotInline = regexp.MustCompile(`^cannot inline (.*?): (.*)`)
)

// Read adds what the go command printed when it ran in dir.
func (r *Remarks) Read(dir string, output io.Reader) error {
	if r.escapes == nil {
		r.escapes, r.notInlined = map[place][]*Remark{}, map[place][]*Remark{}
	}
	var escaping *Remark
	lines := bufio.NewReader(output)
	for {
		line, err := lines.ReadString('\n')
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		parts := message.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if parts == nil {
			continue
		}
		file, text := parts[1], parts[3]
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		number, _ := strconv.Atoi(parts[2])
		at := place{filepath.Base(file), number}
		if !strings.HasPrefix(text, " ") {
			escaping = nil
		}
		// The last step of a flow is the one that reaches the heap.
		if step := flowStep.FindStringSubmatch(text); step != nil && escaping != nil {
			escaping.Reason = fmt.Sprintf("%s at %s:%s", brief(step[1]), filepath.Base(step[2]), step[3])
		} else if match := escapes.FindStringSubmatch(text); match != nil {
			escaping = &Remark{Subject: brief(match[1]), file: file}
			r.escapes[at] = append(r.escapes[at], escaping)
		} else if match := cannotInline.FindStringSubmatch(text); match != nil {
			r.notInlined[at] = append(r.notInlined[at], &Remark{brief(match[1]), brief(match[2]), file})
		}
	}
}

// brief keeps both ends of a long expression, since the kind of a step is at its end.
func brief(text string) string {
	const end = 50
	if runes := []rune(text); len(runes) > 2*end {
		return string(runes[:end]) + "…" + string(runes[len(runes)-end:])
	}
	return text
}

// Escapes returns the values that a line puts on the heap, each once.
func (r *Remarks) Escapes(file string, line int) []Remark { return lookUp(r.escapes, file, line) }

// WhyNotInlined returns the reason for the function that is declared on a line, or "".
func (r *Remarks) WhyNotInlined(file string, line int) string {
	if found := lookUp(r.notInlined, file, line); len(found) > 0 {
		return found[0].Reason
	}
	return ""
}

func lookUp(remarks map[place][]*Remark, file string, line int) (found []Remark) {
	for _, remark := range remarks[place{filepath.Base(file), line}] {
		isKnown := slices.ContainsFunc(found, func(r Remark) bool { return r.Subject == remark.Subject })
		if !isKnown && (!filepath.IsAbs(file) || filepath.Clean(file) == remark.file) {
			found = append(found, *remark)
		}
	}
	return found
}
