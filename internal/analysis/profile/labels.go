package profile

import (
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// identity is what must be equal for two results of one name to be pooled.
func identity(c *benchtext.Context) benchtext.Context {
	id := benchtext.Context{Package: c.Package, Processor: c.Processor, Platform: c.Platform, LabelDigest: c.LabelDigest}
	if id.LabelDigest == "" && c.Labels != "" {
		id.LabelDigest = digestOf(c.Labels)
	}
	return id
}

// digestOf leaves secrets out, so that it confirms no guess at one.
func digestOf(labels string) string {
	hash := fnv.New32a()
	hash.Write([]byte(redact.Secrets(labels)))
	return fmt.Sprintf("%08x", hash.Sum32())
}

var labelStart = regexp.MustCompile(` [a-z][^\s=]*=`)

func splitLabels(labels string) (pairs []string) {
	from := 0
	for _, span := range labelStart.FindAllStringIndex(labels, -1) {
		pairs, from = append(pairs, labels[from:span[0]]), span[0]+1
	}
	return append(pairs, labels[from:])
}

// hidePrintedLabels leaves out what a test may have printed, such as its database's address, unless that tells two results apart.
func hidePrintedLabels(benchmarks []*Benchmark) {
	if !slices.ContainsFunc(benchmarks, func(b *Benchmark) bool { return b.Labels != "" }) {
		return
	}
	namesakes := map[record.BenchmarkID][]*benchtext.Context{}
	for _, b := range benchmarks {
		id := record.BenchmarkID{Package: b.Package, Name: b.Name}
		namesakes[id] = append(namesakes[id], b.Context)
	}
	// Most results have no namesake and share their context, so each pairing of labels is worked out once.
	type pairing struct {
		context *benchtext.Context
		common  string
	}
	common, shown, redacted := map[record.BenchmarkID]string{}, map[pairing]*benchtext.Context{}, redactions{}
	for id, contexts := range namesakes {
		common[id] = commonLabels(contexts)
	}
	for i, b := range benchmarks {
		key := pairing{b.Context, common[record.BenchmarkID{Package: b.Package, Name: b.Name}]}
		if shown[key] == nil {
			shown[key] = withoutLabels(key.context, splitLabels(key.common), redacted)
		}
		if shown[key] != b.Context {
			benchmarks[i] = new(*b)
			benchmarks[i].Context = shown[key]
		}
	}
}

// commonLabels returns those that all the contexts have.
func commonLabels(contexts []*benchtext.Context) string {
	common := contexts[0].Labels
	for _, c := range contexts[1:] {
		pairs := splitLabels(c.Labels)
		common = strings.Join(slices.DeleteFunc(splitLabels(common), func(pair string) bool { return !slices.Contains(pairs, pair) }), " ")
	}
	return common
}

// withoutLabels keeps any of them that are in the header. It returns the same context if it shows no less.
func withoutLabels(c *benchtext.Context, labels []string, redacted redactions) *benchtext.Context {
	own := splitLabels(c.OwnLabels)
	var pairs []string
	for _, pair := range splitLabels(c.Labels) {
		if !slices.Contains(labels, pair) || slices.Contains(own, pair) {
			pairs = append(pairs, redacted.of(pair))
		}
	}
	shown := strings.Join(pairs, " ")
	if shown == c.Labels {
		return c
	}
	hidden := identity(c)
	hidden.Labels, hidden.OwnLabels = shown, shown
	return &hidden
}

// redactions holds the labels that each redacted one stands for.
type redactions map[string][]string

// of numbers the labels that would look alike.
func (r redactions) of(label string) string {
	short := redact.Text(label)
	if !slices.Contains(r[short], label) {
		r[short] = append(r[short], label)
	}
	if at := slices.Index(r[short], label); at > 0 {
		return fmt.Sprintf("%s#%d", short, at+1)
	}
	return short
}

// RedactSurvey takes the arguments and folders out of the survey of a command. The first release wrote them.
func (b *Benchmark) RedactSurvey() {
	if b.Survey == nil {
		return
	}
	b.Survey.Command = redact.Program(b.Survey.Command)
	for i, note := range b.Survey.Notes {
		b.Survey.Notes[i] = redact.Text(note)
	}
}
