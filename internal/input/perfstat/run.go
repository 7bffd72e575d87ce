package perfstat

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Limits on one run.
const (
	maxEvents = 4096
	maxParts  = 100_000 // cores or threads
)

// building is a run whose rows are being added up.
type building struct {
	*topdown.Run
	group string // of perf's own metrics
	parts map[string]*topdown.Reading
	// shares collects perf's own metrics, to be averaged over intervals.
	shares map[*topdown.Reading]map[[2]string][]float64
	// seen holds the rows of the current interval.
	seen     map[rowKey]seenRow
	repeated []string
	last     []countIn // where the last row was added

	// tabled holds the time and the part of each row of a table, and percentages the metrics that such a row gave as one.
	tabled      map[[2]string]bool
	percentages map[string]bool
}

type rowKey struct {
	part, scope string
	event       topdown.Event
}

type seenRow struct {
	counted bool
	enabled float64 // nanoseconds; 0 if the row does not say
}

type countIn struct {
	reading *topdown.Reading
	index   int
}

func newBuilding(command string, repeats int) *building {
	return &building{
		Run:   &topdown.Run{Command: command, Repeats: repeats, Detailed: true},
		parts: map[string]*topdown.Reading{}, shares: map[*topdown.Reading]map[[2]string][]float64{},
		seen: map[rowKey]seenRow{}, tabled: map[[2]string]bool{}, percentages: map[string]bool{},
	}
}

// endsBefore tells the first row of another run, in the forms that have no heading.
// An event that perf repeats within a run was enabled for the same time.
func (b *building) endsBefore(r row) bool {
	if end, timed := parseDecimal(r.time); timed {
		return end < b.Seconds
	}
	count := countOf(r)
	earlier, enabled := b.seen[rowKey{r.part, count.Scope, count.Event}].enabled, r.enabled()
	if earlier == 0 || enabled == 0 {
		return false
	}
	// No metric needs the clock twice.
	if isClock(count.Event) && len(b.Counts) > 1 && b.Counts[0].Event == count.Event {
		return true
	}
	const skew, rounding = 0.0002, 0.0001 // of the times, and of the share that was counted
	return math.Abs(enabled/earlier-1) > skew+rounding/count.Counted
}

func (b *building) tableEndsBefore(r tableRow) bool {
	end, timed := parseDecimal(r.time)
	return b.tabled[[2]string{r.time, r.part}] || timed && end < b.Seconds
}

func (b *building) addTableRow(r tableRow) error {
	if len(r.names) > maxEvents {
		return fmt.Errorf("more than the limit of %d metrics", maxEvents)
	}
	b.tabled[[2]string{r.time, r.part}] = true
	for _, one := range r.rows() {
		b.group, b.percentages[one.metric] = one.scope, one.isPercent
		if err := b.add(one); err != nil {
			return err
		}
	}
	return nil
}

// addTabledRates shows a table's other metrics as perf gave them, since there are no counts to work them out from.
func (b *building) addTabledRates(reading *topdown.Reading) {
	for _, scope := range slices.Sorted(maps.Keys(reading.Given)) {
		for _, metric := range slices.Sorted(maps.Keys(reading.Given[scope])) {
			rate := topdown.Rate{Scope: scope, Name: strings.ReplaceAll(metric, "_", " "), Value: reading.Given[scope][metric]}
			if b.percentages[metric] || b.percentages["tma_"+metric] {
				rate.Unit = "%"
			}
			switch rate.Name {
			case "insn per cycle", "instructions insn per cycle", "ipc":
				rate.Name = record.IPCUnit
			case "ghz":
				rate.Name, rate.Unit = "clock", "GHz"
			}
			if !topdown.HasShares(map[string]float64{metric: 0}) {
				reading.Rates = append(reading.Rates, rate)
			}
		}
	}
}

// readings returns where a row counts: the run, and its interval and its core or thread.
func (b *building) readings(r row) []*topdown.Reading {
	readings := []*topdown.Reading{&b.Reading}
	if end, timed := parseDecimal(r.time); timed && (len(b.Intervals) == 0 || end != b.Seconds) {
		b.Intervals = append(b.Intervals, &topdown.Reading{End: end, Seconds: end - b.Seconds})
		b.Seconds = end
		clear(b.seen)
	}
	if len(b.Intervals) > 0 {
		readings = append(readings, b.Intervals[len(b.Intervals)-1])
	}
	if r.part != "" {
		if b.parts[r.part] == nil {
			b.parts[r.part] = &topdown.Reading{Label: r.part}
			b.Cores = append(b.Cores, b.parts[r.part])
		}
		b.ByThread = b.ByThread || r.isThread
		readings = append(readings, b.parts[r.part])
	}
	return readings
}

func (b *building) add(r row) error {
	count := countOf(r)
	switch {
	case len(b.Counts) == maxEvents:
		return fmt.Errorf("more than the limit of %d events", maxEvents)
	case len(b.Cores) == maxParts:
		return fmt.Errorf("more than the limit of %d cores or threads", maxParts)
	case r.event != "":
		b.addCount(r, count)
	case r.counted != "": // perf gives the share on the last of an event's lines
		for _, at := range b.last {
			c := &at.reading.Counts[at.index]
			c.Counted = min(c.Counted, count.Counted)
		}
	}
	percent, ok := parseDecimal(r.percent)
	if !ok || r.metric == "" {
		return nil
	}
	key := [2]string{cmp.Or(b.group, strings.Split(count.Scope, ":")[0]), strings.TrimPrefix(r.metric, "tma_")}
	if r.event != "" && b.group == "" {
		b.group = key[0]
	}
	for _, reading := range b.readings(r) {
		if b.shares[reading] == nil {
			b.shares[reading] = map[[2]string][]float64{}
		}
		b.shares[reading][key] = append(b.shares[reading][key], percent)
	}
	return nil
}

// addCount takes each event once: perf repeats one for each metric that needs it.
func (b *building) addCount(r row, count topdown.Count) {
	readings, key := b.readings(r), rowKey{r.part, count.Scope, count.Event}
	b.last = nil
	earlier, isRepeat := b.seen[key]
	if isRepeat && (earlier.counted || count.Value == nil) {
		if count.Value != nil && !slices.Contains(b.repeated, r.event) {
			b.repeated = append(b.repeated, r.event)
		}
		return
	}
	b.seen[key] = seenRow{count.Value != nil, r.enabled()}
	for _, reading := range readings {
		i := accumulate(reading, count)
		if isRepeat && len(readings) == 1 {
			reading.Counts[i] = count
		}
		b.last = append(b.last, countIn{reading, i})
	}
}

var eventOnPMU = regexp.MustCompile(`^(\w+)/(.*)/(\w*)$`)

func countOf(r row) topdown.Count {
	c := topdown.Count{Unit: r.unit, Counted: 1}
	name, modifiers := r.event, ""
	if m := eventOnPMU.FindStringSubmatch(name); m != nil {
		name, modifiers = m[2], m[3]
		if m[1] != "cpu" {
			c.Scope = m[1]
		}
	}
	if base, suffix, found := strings.Cut(name, ":"); found && strings.Trim(suffix, "ukhHGDpPSWeI") == "" {
		name, modifiers = base, suffix
	}
	c.Event = topdown.Event(strings.ToLower(name))
	if modifiers != "" {
		c.Scope += ":" + modifiers
	}
	if percent, ok := parseDecimal(r.counted); ok {
		c.Counted = percent / 100
	}
	if percent, ok := parseDecimal(r.deviation); ok {
		c.Deviation = percent / 100
	}
	value, ok := parseCount(r.count)
	if !ok {
		// Its share stays for now: an interval in which the command slept takes nothing from the total's.
		c.Missing = strings.Trim(r.count, "<>")
		return c
	}
	// Without a unit, older perf gives its clocks in milliseconds with six decimals, and recent perf
	// in whole nanoseconds.
	if isClock(c.Event) && (c.Unit == "" || c.Unit == "ns") {
		if c.Unit == "ns" || !sixDecimals.MatchString(r.count) {
			value /= 1e6
		}
		c.Unit = "msec"
	}
	c.Value = &value
	return c
}

func isClock(event topdown.Event) bool { return event == topdown.TaskClock || event == "cpu-clock" }

var sixDecimals = regexp.MustCompile(`[.,]\d{6}$`)

// accumulate returns the total's index. It keeps the least share counted, so that a total with a gap shows it.
func accumulate(reading *topdown.Reading, c topdown.Count) int {
	i := slices.IndexFunc(reading.Counts,
		func(other topdown.Count) bool { return other.Scope == c.Scope && other.Event == c.Event })
	if i < 0 {
		reading.Counts = append(reading.Counts, c)
		return len(reading.Counts) - 1
	}
	total := &reading.Counts[i]
	total.Counted = min(total.Counted, c.Counted)
	if c.Value != nil {
		total.Value, total.Missing, total.Unit = new(*cmp.Or(total.Value, new(0.0))+*c.Value), "", c.Unit
	}
	return i
}

func (b *building) averageShares() {
	for reading, byKey := range b.shares {
		reading.Given = map[string]map[string]float64{}
		for key, values := range byKey {
			if reading.Given[key[0]] == nil {
				reading.Given[key[0]] = map[string]float64{}
			}
			for _, v := range values {
				reading.Given[key[0]][key[1]] += v / float64(len(values))
			}
		}
	}
}

func (b *building) finish() {
	b.averageShares()
	for _, reading := range slices.Concat([]*topdown.Reading{&b.Reading}, b.Cores, b.Intervals) {
		for i, c := range reading.Counts {
			if c.Value == nil {
				reading.Counts[i].Counted = 0
			}
		}
	}
	if len(b.Intervals) > 0 && b.Usage.Elapsed == nil {
		b.Usage.Elapsed = new(b.Seconds)
	}
	b.Analyse(topdown.Pipeline{})
	if len(b.tabled) > 0 {
		for _, reading := range slices.Concat([]*topdown.Reading{&b.Reading}, b.Cores, b.Intervals) {
			b.addTabledRates(reading)
		}
	}
	if len(b.tabled) > 1 {
		b.notef("A table has no counts, so each of its rows weighs the same in the whole, busy or idle.")
	}
	if len(b.repeated) > 0 {
		b.notef("There is more than one row of %.200s, and only the first is used.", strings.Join(b.repeated, ", "))
	}
	for _, scope := range slices.Sorted(maps.Keys(b.Given)) {
		shown := slices.ContainsFunc(b.TopDown, func(s topdown.Shares) bool { return s.Scope == scope })
		if !shown && topdown.HasShares(b.Given[scope]) {
			b.notef("The top-down metrics of %s are incomplete in the file, so they are left out.",
				cmp.Or(scope, "the CPU"))
		}
	}
	if slices.ContainsFunc(b.Counts, func(c topdown.Count) bool { return c.Scope == "cpu_atom" && c.Counted < 1 }) {
		b.notef("perf scales each kind of core's counts as if the whole run had been on it: " +
			"their ratios hold, but do not add them up.")
	}
}

func (b *building) notef(format string, args ...any) {
	b.Notes = append(b.Notes, fmt.Sprintf(format, args...))
}
