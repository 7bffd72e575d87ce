// Package corpus holds benchmarks that are each built around a known cause, and paired
// with the same work without it. `make bench-causes` holds the survey's verdicts to them.
//
// A name is Benchmark<Set>/cause=C/case=NAME/version=with|without. Of two causes,
// joined by a comma, the second version lacks the first.
//
// The model was developed on the set Known. The set Later was written after that.
//
// The set Rules has a pair for each rule of package remedy, as BenchmarkRules/rule/case=RULE/version=with|without.
// Its second version has followed the rule's advice.
package corpus
