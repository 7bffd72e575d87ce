package survey

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// write prints the native samples with the counts beside each. The "source"
// key keeps them apart from the same benchmark's declared results.
func (f *findings) write(w io.Writer) error {
	var metrics strings.Builder
	add := func(value float64, unit string) {
		fmt.Fprintf(&metrics, "\t%s %s", strconv.FormatFloat(value, 'f', -1, 64), unit)
	}
	for _, dtype := range record.AllDTypes() {
		if ops := f.total.Ops[dtype]; ops > 0 {
			add(ops, dtype.Unit())
		}
	}
	for _, level := range record.Levels() {
		if traffic, simulated := f.total.Bytes[level]; simulated {
			add(traffic, level.Unit())
		}
	}
	if declared := stats.Median(f.timing.Values(record.ThreadsUnit)); declared > 0 {
		add(declared, record.ThreadsUnit)
	} else {
		add(float64(max(1, f.threads)), record.ThreadsUnit)
	}

	var text bytes.Buffer
	t := f.timing
	goos, goarch, _ := strings.Cut(t.Platform, "/")
	fmt.Fprintf(&text, "goos: %s\ngoarch: %s\npkg: %s\ncpu: %s\nsource: survey\n", goos, goarch, t.Package, t.Processor)
	for _, nanos := range t.Values(record.TimeUnit) {
		fmt.Fprintf(&text, "Benchmark%s\t1\t%s ns/op%s\n", t.Name, strconv.FormatFloat(nanos, 'f', -1, 64), &metrics)
	}
	if err := (record.Line{Survey: &f.Survey}).Write(&text); err != nil {
		return err
	}
	text.WriteString("source:\nPASS\n")
	_, err := w.Write(text.Bytes())
	return err
}
