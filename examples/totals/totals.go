// Package totals adds up the bytes in a log by status, in three versions. docs/tasks/slow-benchmark.md goes from each to the next.
//
// A line of the log is "path,status,bytes".
package totals

import (
	"strconv"
	"strings"
)

// BySplitting is how one would write it first.
func BySplitting(log string) map[int]int {
	totals := map[int]int{}
	for line := range strings.Lines(log) {
		fields := strings.Split(strings.TrimSpace(line), ",")
		status, _ := strconv.Atoi(fields[1])
		bytes, _ := strconv.Atoi(fields[2])
		totals[status] += bytes
	}
	return totals
}

// ByCutting allocates nothing for a line.
func ByCutting(log string) map[int]int {
	totals := map[int]int{}
	for line := range strings.Lines(log) {
		status, bytes := parse(line)
		totals[status] += bytes
	}
	return totals
}

func parse(line string) (status, bytes int) {
	_, rest, _ := strings.Cut(strings.TrimSpace(line), ",")
	first, second, _ := strings.Cut(rest, ",")
	status, _ = strconv.Atoi(first)
	bytes, _ = strconv.Atoi(second)
	return status, bytes
}

// InAnArray touches the map once for each status, and not for each line.
func InAnArray(log string) map[int]int {
	var byStatus [600]int
	for line := range strings.Lines(log) {
		status, bytes := parse(line)
		byStatus[status] += bytes
	}
	totals := map[int]int{}
	for status, bytes := range byStatus {
		if bytes > 0 {
			totals[status] = bytes
		}
	}
	return totals
}
