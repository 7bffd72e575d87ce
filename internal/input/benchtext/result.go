package benchtext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/perf/benchfmt"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

const (
	maxResultLine = 60 << 10 // benchfmt stops for good at 64 KiB
	maxUnits      = 256      // per benchmark
	maxValue      = 1e100    // keeps sums and ratios finite
)

// isResult tells "BenchmarkFoo" from prose such as "Benchmarking" and "Benchmark results".
func isResult(text []byte) bool {
	rest, found := bytes.CutPrefix(text, []byte("Benchmark"))
	first, _ := utf8.DecodeRune(rest)
	if unicode.IsSpace(first) {
		return found && resultTail.Match(bytes.TrimSpace(rest))
	}
	return found && !unicode.IsLower(first) && first != ':'
}

// resultReader has benchfmt parse one line at a time.
type resultReader struct {
	feed   *bytes.Buffer
	reader *benchfmt.Reader
}

func newResultReader() resultReader {
	feed := new(bytes.Buffer)
	return resultReader{feed, benchfmt.NewReader(feed, "")}
}

// parse needs a line with more than a name: for those, benchfmt always gives
// one record and never reads ahead to the end of the feed.
func (r resultReader) parse(text []byte) (*benchfmt.Result, error) {
	if len(text) > maxResultLine {
		return nil, errors.New("it is longer than 60 KiB")
	}
	r.feed.Write(text)
	r.feed.WriteByte('\n')
	r.reader.Scan()
	result, ok := r.reader.Result().(*benchfmt.Result)
	if !ok {
		var syntax *benchfmt.SyntaxError
		if syntax, ok = r.reader.Result().(*benchfmt.SyntaxError); ok {
			return nil, errors.New(syntax.Msg)
		}
		return nil, errors.New("it is no result")
	}
	for i, v := range result.Values {
		if v.OrigUnit != "" {
			result.Values[i] = benchfmt.Value{Value: v.OrigValue, Unit: v.OrigUnit}
		}
	}
	return result, nil
}

type seriesKey struct {
	run     *Run // nil for other benchmarks
	context *Context
	name    string
}

func (p *parser) result(l line) {
	gap := bytes.IndexAny(l.text, " \t")
	if gap < 0 {
		// -v prints each name on a line of its own.
		if l.unfinished {
			p.orphan = line{text: slices.Clone(l.text), number: l.number}
		}
		return
	}
	name, rest := l.text[:gap], bytes.TrimSpace(l.text[gap:])
	switch {
	case bytes.HasPrefix(rest, []byte("--- SKIP")):
	case rest[0] < '0' || rest[0] > '9':
		if failure.Match(rest) {
			p.problem(l, string(rest))
		} else if l.text[gap] == '\t' || bytes.Contains(l.text, []byte(" \t")) {
			p.orphan = line{text: slices.Clone(name), number: l.number}
		}
	default:
		if err := p.sample(l); err != nil {
			p.problem(l, fmt.Sprintf("%.100s is left out: %v", name, err))
		}
	}
}

func (p *parser) sample(l line) error {
	result, err := p.results.parse(l.text)
	if err != nil {
		return fmt.Errorf("the line is cut off or damaged (%w)", err)
	}
	key := seriesKey{context: p.currentContext(), name: string(result.Name)}
	base, _ := SplitProcs(key.name)
	name, ours := record.ParseName(base)
	if ours = ours && result.Values[0].Unit != "ns/op"; ours {
		if err := checkSuiteValues(name, result.Values); err != nil {
			return err
		}
		key.run = p.currentRun(false)
	}
	s := p.series[key]
	if l.unfinished && !looksWhole(result.Values, s) {
		return errors.New("the line is cut off")
	}
	if s == nil {
		s = &Series{Context: key.context, Name: key.name, Metrics: make([]Metric, 0, len(result.Values))}
		p.series[key] = s
		if ours {
			key.run.Series = append(key.run.Series, s)
		} else {
			p.Others = append(p.Others, s)
		}
	}
	p.Unclosed = p.Unclosed || !ours
	for _, v := range result.Values {
		switch {
		case !(math.Abs(v.Value) < maxValue):
			p.problem(l, fmt.Sprintf("Benchmark%s has %v %s, which is left out", key.name, v.Value, v.Unit))
		case len(s.Metrics) == maxUnits && s.index(v.Unit) < 0:
			p.problem(l, fmt.Sprintf("Benchmark%s has more than %d units, and the rest are left out", key.name, maxUnits))
		default:
			s.add(v.Unit, v.Value)
		}
	}
	return nil
}

func checkSuiteValues(name record.Name, values []benchfmt.Value) error {
	if !slices.ContainsFunc(values, func(v benchfmt.Value) bool { return v.Unit == string(name.Unit()) }) {
		return fmt.Errorf("the line is cut off or has no %s", name.Unit())
	}
	for _, v := range values {
		own := v.Unit == string(name.Unit()) || v.Unit == string(name.SecondUnit())
		if own && !record.AreMeasurements(v.Value) {
			return fmt.Errorf("%v %s is no measurement", v.Value, v.Unit)
		}
	}
	return nil
}

// looksWhole judges a last line that lacks its newline: an editor may have
// dropped only that, or a full disk may have cut the line anywhere.
func looksWhole(values []benchfmt.Value, earlier *Series) bool {
	last := values[len(values)-1].Unit
	if earlier != nil {
		return len(values) >= len(earlier.Metrics) && earlier.index(last) >= 0
	}
	_, per, _ := strings.Cut(last, "/")
	return slices.Contains([]string{"op", "s", "cycle", "load", "hop", "add", "GHz"}, cmp.Or(per, last))
}
