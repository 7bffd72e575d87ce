package survey

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// profiledIterations keeps the lines of a short benchmark apart, since pprof's values are whole numbers.
const profiledIterations = 1000

// The sample types besides the levels' bytes and the causes.
const (
	timeType         = "time"
	instructionsType = "instructions"
	operationsType   = "operations"
	mispredictsType  = "mispredicts"
)

func bytesType(level roofline.Level) string {
	return strings.TrimSuffix(level.Unit(), "-B/op") + "_bytes"
}

func causeType(cause record.Cause) string { return "cause_" + string(cause) }

// pprofWriter gathers a profile. Its locations are lines without addresses, so that two builds can be subtracted.
type pprofWriter struct {
	profile.Profile
	columns   map[string]int
	functions map[evidence.Frame]*profile.Function
	locations map[*causes.Location]*profile.Location
	byLines   map[string]*profile.Location
	samples   map[string]*pendingSample
	order     []*pendingSample
}

type pendingSample struct {
	sample *profile.Sample
	values []float64
}

// WritePprof writes the surveys as one profile, with each sample labelled by its workload.
func (r Result) WritePprof(to io.Writer) error {
	w := newPprofWriter()
	for _, report := range r.Reports {
		w.addReport(report)
	}
	// What rounding takes from one sample goes to the next, so the totals are true.
	owed := make([]float64, len(w.SampleType))
	for _, pending := range w.order {
		for i, value := range pending.values {
			var whole float64
			if value > 0 {
				whole = max(0, math.Round(value+owed[i]))
				owed[i] += value - whole
			}
			pending.sample.Value = append(pending.sample.Value, int64(whole))
		}
		w.Sample = append(w.Sample, pending.sample)
	}
	return w.Compact().Write(to)
}

func newPprofWriter() *pprofWriter {
	w := &pprofWriter{
		columns: map[string]int{}, functions: map[evidence.Frame]*profile.Function{},
		locations: map[*causes.Location]*profile.Location{}, byLines: map[string]*profile.Location{},
		samples: map[string]*pendingSample{},
	}
	column := func(name, unit string) {
		w.columns[name], w.SampleType = len(w.SampleType), append(w.SampleType, &profile.ValueType{Type: name, Unit: unit})
	}
	column(timeType, "nanoseconds")
	column(instructionsType, "count")
	column(operationsType, "count")
	for _, level := range record.Levels() {
		column(bytesType(level), "bytes")
	}
	column(mispredictsType, "count")
	for _, cause := range record.Causes() {
		column(causeType(cause), "nanoseconds")
	}
	w.DefaultSampleType, w.PeriodType, w.Period = timeType, w.SampleType[0], 1
	w.Mapping = []*profile.Mapping{
		{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true},
	}
	return w
}

func (w *pprofWriter) addReport(r *explain.Report) {
	times, what := float64(profiledIterations), fmt.Sprintf("%d iterations", profiledIterations)
	if r.Command != "" {
		times, what = 1, "one run"
	}
	dtype := record.MainDType(r.Total.Ops)
	if dtype != "" {
		what += fmt.Sprintf("; the operations are %s", dtype)
	}
	if r.Cut {
		what += "; the counts are only those of its start"
	}
	w.Comments = append(w.Comments, r.Benchmark+": "+what)
	name, _ := record.SplitProcs(r.Benchmark)
	add := func(stack causes.Stack, column string, value float64) {
		if value > 0 {
			w.sampleAt(name, stack).values[w.columns[column]] += times * value
		}
	}
	for stack, amounts := range r.ByStack {
		add(stack, timeType, amounts.Sampled)
		add(stack, causeType(amounts.Cause), amounts.OfCause)
		add(stack, instructionsType, amounts.Instructions)
		add(stack, operationsType, amounts.Operations)
		add(stack, mispredictsType, amounts.Mispredicts)
		for _, level := range record.Levels() {
			add(stack, bytesType(level), amounts.Bytes[level])
		}
	}
}

func (w *pprofWriter) sampleAt(workload string, stack causes.Stack) *pendingSample {
	key := []byte(workload)
	locations := make([]*profile.Location, len(stack))
	for i, at := range stack {
		locations[i] = w.location(at)
		key = fmt.Append(key, " ", locations[i].ID)
	}
	pending := w.samples[string(key)]
	if pending == nil {
		sample := &profile.Sample{Location: locations, Label: map[string][]string{"workload": {workload}}}
		pending = &pendingSample{sample, make([]float64, len(w.SampleType))}
		w.samples[string(key)], w.order = pending, append(w.order, pending)
	}
	return pending
}

func (w *pprofWriter) location(at *causes.Location) *profile.Location {
	if known := w.locations[at]; known != nil {
		return known
	}
	key := fmt.Sprint(at.Frames)
	if w.byLines[key] == nil {
		l := &profile.Location{ID: uint64(len(w.Location) + 1), Mapping: w.Mapping[0]}
		for frame := range slices.Values(at.Frames) {
			l.Line = append(l.Line, profile.Line{Function: w.function(frame), Line: int64(frame.Line)})
		}
		w.byLines[key], w.Location = l, append(w.Location, l)
	}
	w.locations[at] = w.byLines[key]
	return w.byLines[key]
}

func (w *pprofWriter) function(frame evidence.Frame) *profile.Function {
	key := evidence.Frame{Function: frame.Function, File: frame.File}
	if w.functions[key] == nil {
		f := &profile.Function{ID: uint64(len(w.Function) + 1), Name: frame.Function, Filename: cmp.Or(frame.Path, frame.File)}
		w.functions[key], w.Function = f, append(w.Function, f)
	}
	return w.functions[key]
}
