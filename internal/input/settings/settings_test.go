package settings

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const example = `# The gate.
packages: ./lib/...
thresholds:
  - 3%
  - Parse@B/op=20%
skip: [Slow, Network/tls]
tags: [a, b]
short: true
ignore:
accept:
  - threshold: Parse=30%
    reason: >
      it now checks
      its input
`

func parse(text string) (Settings, error) { return Parse(map[string][]byte{Names()[0]: []byte(text)}) }

func TestAFileAsPeopleSaveIt(t *testing.T) {
	const want = "[./lib/...] [{short short [true]} {skip skip [Slow|Network/tls]} {tags tags [a,b]} " +
		"{thresholds threshold [3% Parse@B/op=20%]}] [{Parse=30% it now checks its input}]"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(example)
	for _, text := range []string{example, "\ufeff" + example, strings.ReplaceAll(example, "\n", "\r\n"), wide, "---\n" + example + "---\n"} {
		s, err := parse(text)
		if got := fmt.Sprint(s.Packages(), s.Flags(), s.Accepted); err != nil || got != want {
			t.Errorf("got %s, %v from %.20q", got, err, text)
		}
	}
	if s, err := parse("# Nothing yet.\n"); err != nil || fmt.Sprint(s.Packages(), s.Flags()) != "[] []" {
		t.Error(s, err)
	}
}

func TestWhatIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"tags: a\nthreshold: 5%":                   `line 2: the key "threshold" is not known`,
		"skip: a\nskip: b":                         `line 2: the key "skip" comes twice`,
		"thresholds:\n  Parse: 5%":                 "line 2: want a text or a list",
		"skip: !Fast":                              "line 1: want a text",
		"ignore:\n  - *.md":                        "line 2",
		"- 5%":                                     "line 1: want keys",
		"skip: a\n---\nskip: b":                    "second document",
		"accept:\n  - threshold: 9%":               "line 2: an accepted slowdown needs one threshold and one reason",
		"accept: [{why: so}]":                      `the key "why" is not known`,
		"skip: " + strings.Repeat("x", 3000):       "longer than the limit",
		"#" + strings.Repeat("x", MaxBytes) + "\n": "larger than the limit",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), Names()[0]) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
	if _, err := Parse(map[string][]byte{Names()[0]: nil, Names()[1]: nil}); err == nil {
		t.Error("one of two files was ignored")
	}
}

func TestAnAcceptanceServesOneChange(t *testing.T) {
	base, _ := parse(example)
	head, _ := parse(strings.Replace(example, "- 3%", "- 9%", 1) + "  - {threshold: Scan=9%, reason: so}\n")
	const want = "[{Scan=9% so}] [thresholds now has 9% thresholds no longer has 3%]"
	if got := fmt.Sprint(head.AcceptedSince(base), head.ChangesSince(base)); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Add("a: &a [*a]\nskip: *a")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parse(text); err == nil && len(s.ChangesSince(s))+len(s.AcceptedSince(s)) > 0 {
			t.Errorf("it differs from itself: %+v", s)
		}
	})
}
