package hook

import (
	"fmt"
	"os"
	"sort"
	"strings"
	"time"
)

// RequestSpreading returns the environment in which a hooked binary starts the goroutines of a RunParallel on different CPUs.
// One that follows orders does so by itself.
func RequestSpreading() []string { return []string{"RIDGELINE_SPREAD=1"} }

// Spans is when a benchmark's timer ran, by the system's monotonic clock.
type Spans [][2]time.Duration

// RequestSpans returns the environment in which a hooked binary writes those. It empties the file at path.
func RequestSpans(path string) (env []string, err error) {
	return []string{"RIDGELINE_SPANS=" + path}, os.WriteFile(path, nil, 0o666)
}

// ReadSpans gives what it can read.
func ReadSpans(path string) (spans Spans) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		var span [2]time.Duration
		if _, err := fmt.Sscan(line, &span[0], &span[1]); err == nil {
			spans = append(spans, span)
		}
	}
	return spans
}

// Hold reports whether the timer ran at a moment.
func (s Spans) Hold(at time.Duration) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i][1] >= at })
	return i < len(s) && s[i][0] <= at
}
