package perfstat

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// row is what one line says, in whichever form it came. Numbers are still text.
type row struct {
	time, cgroup       string
	part               string // a core, a cache, a socket or a thread
	isThread           bool
	running            string // nanoseconds
	count, unit, event string
	counted, deviation string
	metric, percent    string // one of perf's own top-down metrics

	// A row of a table has only a metric, of any kind.
	isPercent bool
	scope     string
}

// enabled returns the nanoseconds for which the event could have counted, or 0.
func (r row) enabled() float64 {
	running, _ := parseDecimal(r.running)
	if percent, ok := parseDecimal(r.counted); ok && percent > 0 {
		return 100 * running / percent
	}
	return 0
}

const (
	threadPattern = `[^\s#].{0,63}?-\d+`
	timePattern   = `\d+[.,]\d{9}`
	corePattern   = `CPU\d+|[SN]\d+(?:-[A-Z]+\d*(?:-ID)?\d+)*`
	absent        = `<not [a-z]+>`
	decimal       = `\d+(?:[.,]\d+)?`
	groupedCount  = `\d+(?:[.,'’ \x{a0}\x{202f}]\d+)*`
)

var (
	textCount = regexp.MustCompile(`^\s*(?:(` + timePattern + `)\s+)?(?:(` + corePattern +
		`)\s+(?:\d+\s\s+)?|(` + threadPattern + `)\s\s+)??(` + absent + `|` + groupedCount + `)\s+` +
		`(?:(msec|ms|ns|Joules|MiB|[Bb]ytes)\s+)?([A-Za-z]\S*)(\s*$|\s+[#(].*|\s\s.*)`)
	textCgroup = regexp.MustCompile(`^(?: \(msec\))?\s\s+([^\s#(\[]\S*)\s*(?:$|[#(])`)
	// A line that only goes on with the event above, or names a group of metrics.
	isContinuation = regexp.MustCompile(`^\s*(?:` + timePattern + `\s+)?(?:(?:` +
		corePattern + `)\s+(?:\d+\s+)?)?(?:[A-Z]\w+ \(\w+\)\s*)?#`)
	afterThread   = regexp.MustCompile(`^\s*` + threadPattern + `([,;|\t:])[\d<]`)
	textMetric    = regexp.MustCompile(`#\s+(` + decimal + `) %\s+(\w+)`)
	textCounted   = regexp.MustCompile(`\((` + decimal + `)%\)\s*$`)
	textDeviation = regexp.MustCompile(`\+-\s*(` + decimal + `)%`)
	leadingTime   = regexp.MustCompile(`^\s*(` + timePattern + `)`)
	metricGroup   = regexp.MustCompile(`(?:Topdown|Pipeline)L\d \((\w+)\)`)
	separated     = regexp.MustCompile(`^\s*(?:` + timePattern + `|` + corePattern +
		`|` + absent + `|\d+(?:\.\d+|,\d\d)?|)([,;|\t:])`)
)

func textRow(line string) (r row) {
	if m := textCount.FindStringSubmatch(line); m != nil {
		r = row{
			time: m[1], part: m[2] + m[3], isThread: m[3] != "", count: m[4], unit: m[5], event: m[6],
			cgroup: first(textCgroup, m[7]), deviation: first(textDeviation, line),
		}
	}
	if r.event != "" || isContinuation.MatchString(line) {
		r.counted = first(textCounted, line)
	}
	if m := textMetric.FindStringSubmatch(line); m != nil {
		r.time, r.percent, r.metric = first(leadingTime, line), m[1], m[2]
	}
	return r
}

func first(re *regexp.Regexp, line string) string {
	if m := re.FindStringSubmatch(line); m != nil {
		return m[1]
	}
	return ""
}

// separatedForm reads `perf stat -x`. It goes by the shape of each field, since
// perf quotes neither a decimal comma nor a comma in an event's name.
type separatedForm struct{ count, metric *regexp.Regexp }

func newSeparatedForm(separator string) separatedForm {
	compile := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(pattern, "§", `\`+strings.Replace(separator, "\t", "t", 1)))
	}
	return separatedForm{
		compile(`^\s*(?:(` + timePattern + `)§)?(?:(CPU\d+)§|(` + corePattern +
			`)§\d+§|(` + threadPattern + `)§)??(` + absent + `|` + decimal + `)§([A-Za-z]*)§` +
			`([A-Za-z][^§/]*/[^/]*/\w*|[A-Za-z][^§]*)§(?:([^§\d][^§]*|)§)??` +
			`(?:(` + decimal + `)%§)?(\d+)§(\d+[.,]\d\d)`),
		compile(`§(\d+[.,]\d+)§%\s+(\w+)`),
	}
}

func (f separatedForm) row(line string) (r row) {
	if m := f.count.FindStringSubmatch(line); m != nil {
		r = row{
			time: m[1], part: m[2] + m[3] + m[4], isThread: m[4] != "", count: strings.Replace(m[5], ",", ".", 1),
			unit: m[6], event: m[7], cgroup: m[8], deviation: m[9], running: m[10], counted: m[11],
		}
	}
	if m := f.metric.FindStringSubmatch(line); m != nil {
		r.time, r.percent, r.metric = first(leadingTime, line), m[1], m[2]
	}
	return r
}

// bareDecimal is a number that a locale's decimal comma has made invalid JSON.
var bareDecimal = regexp.MustCompile(`(: \d+),(\d+)`)

func jsonRow(line string) (r row, ok bool) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(bareDecimal.ReplaceAllString(line, "$1.$2")), &fields) != nil {
		return r, false
	}
	text := func(key string) string { return strings.Trim(string(fields[key]), `"`) }
	r = row{
		time: text("interval"), cgroup: text("cgroup"), isThread: text("thread") != "", running: text("event-runtime"),
		part: text("core") + text("cache") + text("cluster") + text("die") + text("socket") +
			text("node") + text("thread"),
		// Every count has six decimals in this form.
		count: strings.TrimSuffix(text("counter-value"), ".000000"),
		unit:  text("unit"), event: text("event"), counted: text("pcnt-running"), deviation: text("variance"),
	}
	if cpu := text("cpu"); cpu != "" {
		r.part = "CPU" + cpu
	}
	if name, found := strings.CutPrefix(text("metric-unit"), "%"); found {
		r.metric, r.percent = strings.TrimSpace(name), text("metric-value")
	}
	return r, r.event != "" || fields["metric-value"] != nil || fields["metricgroup"] != nil
}

// parseDecimal reads a number without grouping, in any locale.
func parseDecimal(text string) (float64, bool) {
	v, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return v, err == nil && v >= 0 && v < 1e30
}

// parseCount needs no locale: perf prints counts whole or with 2 or 6 decimals,
// so a mark before exactly three last digits can only group them.
func parseCount(text string) (float64, bool) {
	whole, fraction := text, ""
	if mark := strings.LastIndexAny(text, ".,"); mark >= 0 && len(text)-mark != 4 {
		whole, fraction = text[:mark], "."+text[mark+1:]
	}
	return parseDecimal(strings.Map(func(r rune) rune {
		if strings.ContainsRune(".,'’ \u00a0\u202f", r) {
			return -1
		}
		return r
	}, whole) + fraction)
}
