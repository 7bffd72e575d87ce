// Package measure turns a topology and options into a plan of cases, and samples them.
//
// [NewPlan] decides everything that can be decided without measuring. Each
// family has a planner, which lists its cases and gives each a method: its task,
// its warm-up, its loops and its metric. Nothing after that knows the families.
//
// Where a case can have quiet figures, package quiet chooses the chunks for them.
//
// [Open] takes the memory, picks the kernels and prints the host facts. A driver
// then calls [Session.Sample] on each case once per round: [Run] is one driver,
// and the root package's benchmarks are the other.
package measure
