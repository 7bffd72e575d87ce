package perfstat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// table is the heading of what --topdown and --metric-only print: a column for each metric, and no counts.
type table struct {
	separator string // "" for text
	columns   []cell
}

// cell is a name or a number, and where it ends in a line of text.
type cell struct {
	text string
	end  int
}

// tableRow is one line of values, each with its column's name.
type tableRow struct {
	time, part    string
	isThread      bool
	names, values []string
}

var (
	// A program's own output can look like a table, so a heading must have a name that perf uses.
	perfsName = regexp.MustCompile(
		`%\s+[a-z]+_\w+|\btma_\w+|\bretiring\b|\bfrontend bound\b|\binsn[ _]per[ _]cycle\b|\bGHz\b.* of all `)
	// One space may be all that parts two names, so those of several words must be known.
	textName = regexp.MustCompile(`%\s+\w+(?: \([\w/]+\))?|insn per cycle|stalled cycles per insn|\w+ cycles idle|` +
		`\S+ of all \S+(?: cache)?(?: (?:accesses|hits|refs))?|\w+ (?:bound|speculation|operations|mispredict|clears|latency|bandwidth)\b|\S+`)
	rowLabel    = regexp.MustCompile(`^(?:#|time|socket|die|cluster|cache|core|node|(?i:cpus?)|ctrs|comm-pid)$`)
	textLabels  = regexp.MustCompile(`^\s*(?:(` + timePattern + `)\s+)?(?:(CPU\d+)\s|(` + corePattern + `)\s+\d+\s|(` + threadPattern + `)\s\s)?`)
	textValue   = regexp.MustCompile(`\S+`)
	tableValue  = regexp.MustCompile(`^(?:-?` + decimal + `%?|-?nan|none)$`)
	jsonMember  = regexp.MustCompile(`"([^"]*)"\s*:\s*"?([^",}]*(?:,\d+)?)"?`)
	jsonLabels  = regexp.MustCompile(`^(?:cpu|core|cache|cluster|die|socket|node|thread)$`)
	isTime      = regexp.MustCompile(`^` + timePattern + `$`)
	isCPU       = regexp.MustCompile(`^CPU\d+$`)
	isAggregate = regexp.MustCompile(`^(?:` + corePattern + `)$`)
	isThread    = regexp.MustCompile(`^` + threadPattern + `$`)
)

// tableOf returns nil for a line that is no heading.
func tableOf(line string) *table {
	if strings.Contains(line, "#") && !strings.HasPrefix(line, "#") || !perfsName.MatchString(line) {
		return nil
	}
	t := &table{}
	if strings.HasPrefix(line, "{") { // perf 6.0 to 6.4 give the names on a line of their own
		t.separator = "{"
		for _, member := range jsonMember.FindAllStringSubmatch(line, -1) {
			if member[1] != "unit" {
				return nil
			}
			t.columns = append(t.columns, cell{text: member[2]})
		}
		return t
	}
	if at := strings.IndexAny(line, ",;|\t"); at >= 0 {
		t.separator = line[at : at+1]
		for name := range strings.SplitSeq(line, t.separator) {
			t.columns = append(t.columns, cell{text: strings.TrimSpace(name)})
		}
	} else {
		t.columns = cellsOf(textName, line, 0)
	}
	if slices.ContainsFunc(t.columns, func(c cell) bool { return tableValue.MatchString(c.text) }) {
		return nil
	}
	for len(t.columns) > 0 && (t.columns[0].text == "" || rowLabel.MatchString(t.columns[0].text)) {
		t.columns = t.columns[1:]
	}
	return t
}

func cellsOf(pattern *regexp.Regexp, line string, from int) (cells []cell) {
	for _, span := range pattern.FindAllStringIndex(line[from:], -1) {
		cells = append(cells, cell{line[from+span[0] : from+span[1]], from + span[1]})
	}
	return cells
}

// row reports false for a line that is not one of the table's.
func (t *table) row(line string) (r tableRow, ok bool) {
	switch t.separator {
	case "":
		return t.textRow(line)
	case "{":
		for _, member := range jsonMember.FindAllStringSubmatch(line, -1) {
			if member[1] != "metric-value" {
				return r, false
			}
			r.values = append(r.values, member[2])
		}
	default:
		r = separatedTableRow(strings.Split(line, t.separator))
	}
	for len(r.values) > len(t.columns) && r.values[len(r.values)-1] == "" {
		r.values = r.values[:len(r.values)-1]
	}
	for _, column := range t.columns[:min(len(t.columns), len(r.values))] {
		r.names = append(r.names, column.text)
	}
	isOther := func(value string) bool { return value != "" && !tableValue.MatchString(value) }
	return r, len(r.values) > 1 && len(r.values) == len(r.names) && !slices.ContainsFunc(r.values, isOther)
}

func separatedTableRow(fields []string) (r tableRow) {
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	if isTime.MatchString(fields[0]) && len(fields) > 1 {
		r.time, fields = fields[0], fields[1:]
	}
	switch first := fields[0]; {
	case isCPU.MatchString(first), isThread.MatchString(first):
		r.part, r.isThread, fields = first, !isCPU.MatchString(first), fields[1:]
	case isAggregate.MatchString(first) && len(fields) > 1: // and its number of CPUs
		r.part, fields = first, fields[2:]
	}
	r.values = fields
	return r
}

func (t *table) textRow(line string) (r tableRow, ok bool) {
	labels := textLabels.FindStringSubmatch(line)
	r = tableRow{time: labels[1], part: labels[2] + labels[3] + labels[4], isThread: labels[4] != ""}
	values := cellsOf(textValue, line, len(labels[0]))
	for i, value := range values {
		if len(values) != len(t.columns) { // some are blank
			i = t.columnEndingNear(value.end)
		}
		if i < 0 || !tableValue.MatchString(value.text) {
			return r, false
		}
		r.names, r.values = append(r.names, t.columns[i].text), append(r.values, value.text)
	}
	return r, len(values) > 0
}

// columnEndingNear allows for perf giving a long name's values one more space than the name.
func (t *table) columnEndingNear(end int) int {
	const slack = 8 // under half of the narrowest column
	nearest, least := -1, slack+1
	for i, c := range t.columns {
		if distance := max(c.end-end, end-c.end); distance < least {
			nearest, least = i, distance
		}
	}
	return nearest
}

// jsonTableRow reads the form of perf 6.5 and later, in which each line names its own columns.
func jsonTableRow(line string) (r tableRow, ok bool) {
	if !strings.HasPrefix(line, "{") || !perfsName.MatchString(line) || strings.Contains(line, `"metric-unit"`) {
		return r, false
	}
	for _, member := range jsonMember.FindAllStringSubmatch(line, -1) {
		switch key, value := member[1], strings.TrimSpace(member[2]); {
		case key == "event", key == "unit", key == "cgroup":
			return r, false
		case key == "interval":
			r.time = value
		case key == "cpu":
			r.part = "CPU" + value
		case jsonLabels.MatchString(key):
			r.part, r.isThread = value, key == "thread"
		case key != "aggregate-number" && key != "counters":
			r.names, r.values = append(r.names, key), append(r.values, value)
		}
	}
	return r, len(r.values) > 0 && strings.HasSuffix(strings.TrimSpace(line), "}")
}

// rows gives one for each value. A hybrid processor has each column once for each kind of core, and does not say which is which.
func (r tableRow) rows() (rows []row) {
	seen := map[string]int{}
	isHybrid := len(slices.Compact(slices.Sorted(slices.Values(r.names)))) < len(r.names)
	for i, name := range r.names {
		name, isPercent := strings.CutPrefix(name, "%")
		value, hasSign := strings.CutSuffix(r.values[i], "%")
		one := row{
			time: r.time, part: r.part, isThread: r.isThread, percent: value, isPercent: isPercent || hasSign,
			metric: strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), " ", "_"),
		}
		if seen[name]++; isHybrid && name != "" {
			one.scope = fmt.Sprint("core type ", seen[name])
		}
		rows = append(rows, one)
	}
	return rows
}
