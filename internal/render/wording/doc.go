// Package wording is the one place that turns the analysis's findings into
// English, and numbers into text. Package report fills its string fields from
// here, and every view takes its sentences from here. It links no plotter.
package wording

import "fmt"

// unworded is the last case of each switch over findings. A test holds that none reaches it.
func unworded[Finding any](finding Finding) string { return fmt.Sprintf("%T%+[1]v", finding) }

// Each words a list of findings. The result is never nil, so that JSON has [] for none.
func Each[Finding any](findings []Finding, word func(Finding) string) []string {
	sentences := make([]string, len(findings))
	for i, finding := range findings {
		sentences[i] = word(finding)
	}
	return sentences
}
