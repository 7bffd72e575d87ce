package render

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

func TestABriefAnswerIsShortAndStartsWithWhatWasAsked(t *testing.T) {
	starts := map[string]string{
		"laptop": "Memory of", "server": "Memory of", "fifty": "Your benchmarks", "survey": "Your benchmarks",
		"commits": "Summary", "hosts": "Summary\n  - These are different hosts",
	}
	for name, doc := range testPages(t) {
		var brief, full strings.Builder
		if err := (document.Screen{Brief: true, Width: 100}).Write(doc, &brief); err != nil || doc.WriteText(&full) != nil {
			t.Fatal(err)
		}
		if lines := strings.Count(brief.String(), "\n"); lines > 60 || !strings.HasPrefix(brief.String(), starts[name]) ||
			!strings.HasPrefix(full.String(), starts[name]) {
			t.Errorf("%s has %d lines:\n%s", name, lines, &brief)
		}
		if found := regexp.MustCompile(`.*\de[+-]\d.*`).FindString(full.String()); found != "" {
			t.Errorf("%s has %q", name, found)
		}
		if name == "hosts" &&
			(strings.Contains(full.String(), "REGRESSION") || !strings.Contains(brief.String(), "RAM latency")) {
			t.Errorf("two hosts give\n%s", &brief)
		}
	}
}
