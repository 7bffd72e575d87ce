package hook

import (
	"regexp"
	"strconv"
	"strings"
)

// Goroutine is one as runtime.Stack prints it.
type Goroutine struct {
	ID int
	// State is "running", "runnable", "syscall" or what it waits for, such as "chan receive".
	State  string
	Frames []Frame
}

var (
	dumpHeading = regexp.MustCompile(`^goroutine (\d+) [^\[]*\[(.+?)(?:,|\]| labels:| \((?:scan|leaked|durable)\))`)
	dumpFrame   = regexp.MustCompile(`(?m)^(\S.*)\([^()]*\)\n\t(.*):(\d+)( \+0x)?`)
)

// parseDump leaves out a goroutine without frames, as when it runs on another thread.
func parseDump(text string) (all []Goroutine) {
	for block := range strings.SplitSeq(text, "\n\n") {
		heading := dumpHeading.FindStringSubmatch(block)
		if heading == nil {
			continue
		}
		g := Goroutine{State: heading[2]}
		g.ID, _ = strconv.Atoi(heading[1])
		for _, match := range dumpFrame.FindAllStringSubmatch(block, -1) {
			line, _ := strconv.Atoi(match[3])
			g.Frames = append(g.Frames, Frame{Function: match[1], File: match[2], Line: line, Inlined: match[4] == ""})
		}
		if len(g.Frames) > 0 {
			all = append(all, g)
		}
	}
	return all
}
