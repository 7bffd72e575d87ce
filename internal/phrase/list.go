package phrase

import (
	"fmt"
	"strings"
)

const namesShown = 2

// Abridge names the first two, and counts the rest. A third alone is named too.
func Abridge(names []string) string {
	if more := More(names); more != "" {
		names = append(names[:namesShown:namesShown], more)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// More returns the words that [Abridge] has for the rest, or "".
func More(names []string) string {
	if len(names) <= namesShown+1 {
		return ""
	}
	return fmt.Sprintf("%d more", len(names)-namesShown)
}

// Each words a list of findings. The result is never nil, so that JSON has [] for none.
func Each[Finding any](findings []Finding, word func(Finding) string) []string {
	sentences := make([]string, len(findings))
	for i, finding := range findings {
		sentences[i] = word(finding)
	}
	return sentences
}

// Quote marks a piece of the user's source.
func Quote(text string) string { return "“" + text + "”" }

// Listed takes two names or more.
func Listed(names []string) string {
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// Commas lists some words.
func Commas[Word ~string](words []Word) string {
	return strings.Join(Each(words, func(word Word) string { return string(word) }), ", ")
}
