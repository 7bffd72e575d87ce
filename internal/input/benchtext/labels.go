package benchtext

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"
)

const (
	maxLabels = 64
	maxValues = 1024 // remembered of one key
	maxLabel  = 256  // bytes of a key or a value
)

// A "key: value" line is configuration, which keeps results apart, or else just
// something that a benchmark printed. Only the whole text can tell which. So each
// counts as configuration at first, and dropPrintedLabels undoes that at the end.
type labels struct {
	byKey   map[string]*label
	watched []*label // those whose last line has yet to be followed by two samples of one benchmark
	of      map[*Context][]setting
}

type setting struct{ key, value string }

// label is the evidence about one key.
type label struct {
	firstLine int
	values    map[string]bool // up to maxValues
	follower  string          // the first benchmark after its last line
	followed  int             // how many of its lines had one

	whileRunning bool // it came between a benchmark's name and its numbers
	inHeader     bool // it came where no benchmark can print
	outside      bool // it came before a block's first result, or in no block
	hasWords     bool // a value is not an amount
	separates    bool // it came between two samples of one benchmark in one block
	governs      bool // one line was followed by several samples of one benchmark
}

func (l *label) isPrinted() bool {
	const often = 4
	switch {
	case l.whileRunning:
		return true
	case l.inHeader:
		return false
	case !l.governs && l.followed >= often:
		// Settings that take turns recur, and measurements do not.
		takesTurns := l.changes() && 2*len(l.values) <= min(l.followed, maxValues)
		return !l.outside || !l.hasWords && !takesTurns
	case l.outside:
		return false
	case l.separates:
		return !l.governs && !l.hasWords
	}
	return !l.changes() || !l.hasWords
}

func (l *label) changes() bool { return len(l.values) > 1 }

var importPath = regexp.MustCompile(`^\S*[./]\S*\w$`)

var amount = regexp.MustCompile(`^[-+]?\d[\d.,:]*(?:e[-+]?\d+)? ?[\pL%/]*$`)

// readLabel passes on what may be a "key: value" line, within limits that benchfmt lacks.
func (p *parser) readLabel(text []byte) {
	word, rest := cutField(text)
	name, isKey := bytes.CutSuffix(word, []byte(":"))
	if !isKey || len(word) > maxLabel || !unicode.IsLower(rune(word[0])) || bytes.ContainsFunc(name, unicode.IsUpper) {
		return
	}
	key, value := string(name), string(rest[:min(len(rest), maxLabel)])
	midBlock := p.started.running || p.block.headed && p.block.first != ""
	if key == "pkg" && midBlock && !importPath.MatchString(value) {
		key = "package" // judged like any other label
	}
	if isStandardKey(key) {
		if p.started.running || midBlock && (amount.MatchString(value) || p.copyTo != nil) {
			return
		}
		p.setStandard(key, value)
		if !p.block.headed {
			p.header.fresh[key] = true
		}
		return
	}
	l := p.label(key)
	if l == nil {
		return
	}
	if p.started.running {
		l.whileRunning = true
		return
	}
	l.inHeader = l.inHeader || p.block.headed && !midBlock
	if value != "" {
		l.outside, l.follower = l.outside || !midBlock, ""
		l.hasWords = l.hasWords || !amount.MatchString(value)
		if len(l.values) < maxValues {
			l.values[value] = true
		}
		if !slices.Contains(p.labels.watched, l) {
			p.labels.watched = append(p.labels.watched, l)
		}
	}
	p.pass([]byte(key + ": " + value))
	p.context = nil
}

// label returns nil for a key that is not to be kept.
func (p *parser) label(key string) *label {
	switch {
	case p.copyTo != nil:
		return nil
	case p.labels.byKey[key] != nil:
	case len(p.labels.byKey) < maxLabels:
		p.labels.byKey[key] = &label{firstLine: p.line.Number, values: map[string]bool{}}
	case !p.started.running:
		p.notes.add(p.line.Number, fmt.Sprintf(`keys of "key: value" lines after the first %d are ignored`, maxLabels))
	}
	return p.labels.byKey[key]
}

// sawSample notes a result's place among the labels.
func (all *labels) sawSample(name string, sampledInBlock func(string) bool) {
	all.watched = slices.DeleteFunc(all.watched, func(l *label) bool {
		if l.follower == "" {
			l.follower, l.followed, l.separates = name, l.followed+1, l.separates || sampledInBlock(name)
			return false
		}
		l.governs = l.governs || l.follower == name
		return l.follower == name
	})
}

// contextOf returns one pointer for all results with the same configuration.
func (p *parser) contextOf(result *benchfmt.Result) *Context {
	if p.context != nil {
		return p.context
	}
	var settings []setting
	for _, config := range result.Config {
		if !isStandardKey(config.Key) {
			settings = append(settings, setting{config.Key, string(config.Value)})
		}
	}
	slices.SortFunc(settings, func(a, b setting) int { return strings.Compare(a.key, b.key) })
	p.context = p.intern(settings, Context{
		Package: result.GetConfig("pkg"), Processor: result.GetConfig("cpu"),
		Platform: strings.Trim(result.GetConfig("goos")+"/"+result.GetConfig("goarch"), "/"),
	})
	return p.context
}

// commitLabel, a hash or a version's tag, is the user's own wherever it stands. People put it before the header, with echo.
var commitLabel = regexp.MustCompile(`^commit=([0-9a-f]{7,64}|v\d[\w.+-]{0,60})$`)

func (p *parser) intern(settings []setting, c Context) *Context {
	var pairs, own []string
	for _, s := range settings {
		pair := s.key + "=" + s.value
		pairs = append(pairs, pair)
		if l := p.labels.byKey[s.key]; l != nil && l.inHeader || commitLabel.MatchString(pair) {
			own = append(own, pair)
		}
	}
	c.Labels, c.OwnLabels = strings.Join(pairs, " "), strings.Join(own, " ")
	if p.contexts[c] == nil {
		p.contexts[c], p.labels.of[&c] = &c, settings
	}
	return p.contexts[c]
}

// dropPrintedLabels joins the series that only a benchmark's own printing has kept apart.
func (p *parser) dropPrintedLabels() {
	printed := func(s setting) bool { l := p.labels.byKey[s.key]; return l == nil || l.isPrinted() }
	p.Others = slices.DeleteFunc(p.Others, func(s *Series) bool {
		settings := p.labels.of[s.Context]
		if !slices.ContainsFunc(settings, printed) {
			return false
		}
		key := seriesKey{
			context: p.intern(slices.DeleteFunc(slices.Clone(settings), printed), *s.Context),
			name:    s.Name,
		}
		whole := p.series[key]
		if whole == nil {
			s.Context, p.series[key] = key.context, s
			return false
		}
		for _, m := range s.Metrics {
			whole.add(m.Unit, m.Values...)
		}
		for _, dropped := range settings {
			if l := p.labels.byKey[dropped.key]; l != nil && printed(dropped) && l.changes() && !l.whileRunning {
				p.notes.add(l.firstLine, fmt.Sprintf(
					"the lines that start with %q are taken for a benchmark's own output, and not for configuration",
					dropped.key+":"))
			}
		}
		return true
	})
}
