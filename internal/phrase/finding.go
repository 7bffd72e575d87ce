// Package phrase turns numbers, lists and the record's terms into English. Sentences everywhere are made of these,
// so that one figure reads the same wherever it stands.
package phrase

// Finding is something that the analysis has found. Each kind is a type, which words itself.
type Finding interface{ Sentence() string }

// Sentences words some findings.
func Sentences[F Finding](findings []F) []string { return Each(findings, F.Sentence) }

// AbridgedIn returns all the names that a finding's sentence gives to [Abridge]. A kind that has such a list tells it
// with a method, so that a page can show the rest.
func AbridgedIn(finding Finding) []string {
	if some, abridges := finding.(interface{ Abridged() []string }); abridges {
		return some.Abridged()
	}
	return nil
}

// IsDoubt reports whether a finding is a reason to distrust a whole run, which a kind tells with a method.
func IsDoubt(finding Finding) bool {
	grave, canBe := finding.(interface{ IsDoubt() bool })
	return canBe && grave.IsDoubt()
}

// Doubts parts such reasons from the other findings.
func Doubts[F Finding](findings []F) (doubts, others []F) {
	for _, finding := range findings {
		if IsDoubt(finding) {
			doubts = append(doubts, finding)
		} else {
			others = append(others, finding)
		}
	}
	return doubts, others
}
