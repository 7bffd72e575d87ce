package render

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// Annotations returns GitHub's workflow commands that mark each regression, and each change of the gate's
// own settings. placeOf gives a benchmark's file and line by its title, or "" for none.
func Annotations(c *compare.Comparison, placeOf func(title string) (file string, line int)) []byte {
	// The runner also takes "##[" anywhere in a line for a command, but only if the line is not one of these.
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var text []byte
	for _, changes := range c.RegressionsByBenchmark() {
		title, place := changes[0].Title(), ""
		if file, line := placeOf(title); file != "" {
			place = fmt.Sprintf("file=%s,line=%d,", property.Replace(file), line)
		}
		sentences := []string{wording.Regression(c, changes)}
		for _, e := range c.Explained {
			if e.Title == title {
				sentences = append(sentences, wording.LookAt(e))
			}
		}
		text = fmt.Appendf(text, "::error %stitle=%s::%s\n", place, property.Replace(document.Printable("Slower: "+title)),
			message.Replace(strings.Join(phrase.Each(sentences, document.Printable), "\n")))
	}
	for _, change := range wording.GateChanges(c) {
		text = fmt.Appendf(text, "::warning title=The gate has changed::%s\n", message.Replace(document.Printable(change)))
	}
	return text
}
