package runner

import (
	"bytes"
	"os"
	"regexp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// suiteRuns is for a package that is Ridgeline's own suite. That paces itself, and a process's
// whole text is its sample, since the cases mean nothing without the facts that come with them.
type suiteRuns struct {
	// pins name each case's kernel, since a trial in every process would split the samples.
	pins  []string
	texts [][]byte
}

func (s *Subject) isSuite() bool {
	return slices.ContainsFunc(s.runnable(), func(b *Build) bool { return b.suite.pins != nil })
}

func (s *Subject) planSuite(goal Goal, wanted map[record.BenchmarkID]bool) bool {
	isWanted := false
	for id := range wanted {
		isWanted = isWanted || id.Package == ""
	}
	runs := len(s.runnable()[0].suite.texts)
	return runs < max(1, goal.Least) || isWanted && runs < goal.Most
}

// recordSuite reports whether the round was one of the suite. The first only chooses the kernels.
func (s *Subject) recordSuite(children []*child, wasCut bool) bool {
	if s.isSuite() {
		for _, c := range children {
			if !wasCut && c.err == nil {
				c.build.suite.texts = append(c.build.suite.texts, c.result.Text)
			} else if !wasCut {
				s.breakDown(c)
			}
		}
		return true
	}
	for _, c := range children {
		for _, line := range casesOf(c) {
			pin := "^" + regexp.QuoteMeta(line.Benchmark) + "$=" + kernelFor(line, c, children[len(children)-1])
			c.build.suite.pins = append(c.build.suite.pins, "-ridgeline.kernel="+pin)
		}
	}
	return s.isSuite()
}

// kernelFor gives a case the last side's kernel if this side is seen to have that too,
// so that the luck of a trial is not taken for a change.
func kernelFor(own *record.Case, c, last *child) string {
	for _, theirs := range casesOf(last) {
		if theirs.Benchmark == own.Benchmark && c.build.hasKernel(theirs.Kernel) {
			return theirs.Kernel
		}
	}
	return own.Kernel
}

// hasKernel looks for the name in the binary, whose table of kernels holds it.
func (b *Build) hasKernel(name string) bool {
	binary, _ := os.ReadFile(b.Binary.Path) // it has just run
	return bytes.Contains(binary, []byte(name))
}

func casesOf(c *child) (cases []*record.Case) {
	for _, run := range c.result.Runs {
		for _, line := range run.Facts {
			if line.Case != nil {
				cases = append(cases, line.Case)
			}
		}
	}
	return cases
}
