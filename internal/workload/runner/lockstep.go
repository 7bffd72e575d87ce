package runner

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// lead takes some sides' processes through the package together. Only one runs at any moment.
// It returns them ended, even with an error.
func (s *Subject) lead(ctx context.Context, sides []int) (children []*child, err error) {
	defer func() {
		for _, c := range children {
			c.end()
		}
	}()
	turns := &turns{subject: s, hasCompany: len(sides) > 1}
	for _, side := range sides {
		c, err := s.start(ctx, side)
		if err != nil {
			return children, err
		}
		children = append(children, c)
		if err := turns.take(ctx, []*child{c}, false); err != nil {
			return children, err
		}
	}
	for {
		waiting := slices.DeleteFunc(slices.Clone(children), func(c *child) bool { return c.report == nil })
		if len(waiting) == 0 {
			return children, ctx.Err()
		}
		due, orders := s.nextOrders(waiting)
		pauses := canPause && len(due) > 1 && !slices.ContainsFunc(due, func(c *child) bool { return !s.mayPause(c.visit()) })
		for i, c := range due {
			// A b.Loop is held up within its one call, for as long as another side or the probe takes.
			v := c.visit()
			v.paused = v.paused || pauses || len(v.steps) > 0 && v.last().IsLoop && (!v.alone || v.stage == probing)
			c.report = nil
			_ = orders[i].Write(c.orders) // a process that has ended shows in its exit
		}
		if err := turns.take(ctx, due, pauses); err != nil {
			return children, err
		}
	}
}

// receive notes what a process has reported.
func (c *child) receive(report hook.Report) {
	c.report = report
	if begin, is := report.(hook.Begin); is {
		name := strings.TrimPrefix(begin.Name, "Benchmark")
		if begin.Procs != 1 {
			name += "-" + strconv.Itoa(begin.Procs)
		}
		c.begun = c.names.tellApart(name)
		return
	}
	v, earlier := c.visit(), c.queued
	if v.probes {
		c.queued = c.pauser.queued()
	}
	switch report := report.(type) {
	case hook.Step:
		v.steps, v.runQueued = append(v.steps, report), c.queued-earlier
	case hook.Chunks:
		v.addChunks(report)
	case hook.End:
		v.end, v.stage = &report, ending
		if report.OwnIterations {
			v.steps = nil
		}
	}
}

// namesakes counts the results of each name in one process.
type namesakes map[string]int

// tellApart numbers a name that came before, as package testing does with sub-benchmarks. It
// does not where a package and its external tests each have a function of one name.
func (n namesakes) tellApart(name string) string {
	earlier := n[name]
	if n[name]++; earlier == 0 {
		return name
	}
	base, procs := record.SplitProcs(name)
	return fmt.Sprintf("%s#%02d%s", base, earlier, procs)
}

// nextOrders chooses the processes that are furthest behind.
func (s *Subject) nextOrders(waiting []*child) (due []*child, orders []hook.Order) {
	var stepped []*visit
	for _, c := range waiting {
		if _, is := c.report.(hook.Step); is {
			stepped = append(stepped, c.visit())
		}
	}
	beginSearchTogether(stepped)
	endSearchTogether(stepped)
	earliest := ending
	for _, c := range waiting {
		if _, begins := c.report.(hook.Begin); begins {
			continue
		}
		stage, order := ending, hook.Order{Verb: hook.Finish}
		if v := c.visit(); v.end == nil {
			stage, order = v.propose(s.runner.isQuietEnough)
		}
		if stage < earliest {
			earliest, due, orders = stage, nil, nil
		}
		if stage == earliest {
			due, orders = append(due, c), append(orders, order)
		}
	}
	if len(due) == 0 {
		return s.begin(waiting)
	}
	iterations := make([]int, len(due))
	for i, order := range orders {
		iterations[i] = order.Iterations
	}
	for i, c := range due {
		if c.visit().stage = earliest; earliest == timing {
			orders[i].Iterations = alike(iterations)[i]
		}
	}
	return due, orders
}

// begin lets the processes that have reached one benchmark start it. Where they have
// reached different ones, the first to go is one that the others will not come to.
func (s *Subject) begin(waiting []*child) (due []*child, orders []hook.Order) {
	if i := slices.IndexFunc(waiting, s.isAloneInFunction); i >= 0 {
		waiting = waiting[i : i+1]
	}
	name := waiting[0].begun
	for _, c := range waiting {
		if !slices.ContainsFunc(waiting, func(other *child) bool { return other != c && other.mayReach(c.begun) }) {
			name = c.begun
		}
	}
	for _, c := range waiting {
		if c.begun == name {
			due = append(due, c)
		}
	}
	if b := s.byName[name]; b != nil && b.isHarmedByPauses() || s.runsAlone(name) {
		due = due[:1] // which then goes through all of it before the next begins
	}
	for _, c := range due {
		c.visits, orders = append(c.visits, s.newVisit(c)), append(orders, hook.Order{Verb: hook.Run})
		c.visit().alone = len(due) == 1
	}
	doing := fmt.Sprintf("round %d:", s.round+1)
	if s.tracer != nil {
		s.tracer.begin(record.FunctionOf(name))
		doing = "tracing"
	}
	s.runner.Progress(doing + " " + record.Title(s.ImportPath, name))
	return due, orders
}

// isAloneInFunction tells a process that has come to another sub-benchmark, and may still hold a port or a lock.
func (s *Subject) isAloneInFunction(c *child) bool {
	return c.visit() != nil && s.runsAlone(c.begun) && record.FunctionOf(c.visit().name) == record.FunctionOf(c.begun)
}

// mayReach reports whether the process may still come to a benchmark.
func (c *child) mayReach(name string) bool {
	if c.build.begins != nil {
		return c.build.begins[name] && (c.names[name] == 0 || c.begun == name)
	}
	functions := c.build.Benchmarks
	return slices.Contains(functions[max(0, slices.Index(functions, record.FunctionOf(c.begun))):], record.FunctionOf(name))
}

func (s *Subject) newVisit(c *child) *visit {
	if earlier := c.visit(); earlier != nil && len(earlier.steps) > 0 && earlier.fidelity < full {
		c.shortened = true
	}
	begin, _ := c.report.(hook.Begin)
	v := &visit{
		name: c.begun, begin: begin, began: time.Now(), fidelity: whole, length: s.runner.length(),
		onlyCounts: s.runner.OnlyCounts, mostStretches: s.runner.MostStretches,
	}
	keeps, b := c.build.begins == nil && s.owns(v.name), s.byName[v.name]
	switch isFirst := c.build.begins == nil && len(s.excuses) == 0; {
	case b != nil && b.runs[c.side]:
		v.fidelity, v.iterations, keeps = b.next, b.iterationsFor(c.side), b.keeps
	case keeps:
	case isFirst:
		// It only leaves its state. If what follows then differs from its later samples, that gets whole runs of all before it.
		v.length, v.onlyCounts = min(v.length, s.stateLength), false
	case !s.runsWhole[record.FunctionOf(v.name)]: // or its name changes from run to run, or it gives no result
		v.fidelity, v.iterations = brief, 1
	}
	if v.fidelity >= full {
		if v.fidelity = whole; c.shortened {
			v.fidelity = full
		}
	}
	v.probes = keeps && s.runner.Probes && c.build.noProbe == "" && !s.excuses[v.name].forbidsChunks() &&
		(b == nil || !b.isHarmedByChunks())
	return v
}

// mayPause reports whether the benchmark's figures are safe from pauses, as far as is known.
func (s *Subject) mayPause(v *visit) bool {
	if v.fidelity == brief || v.stage > timing || s.isSuite() || v.onlyCounts || v.isParallel() {
		return false
	}
	if b := s.byName[v.name]; b != nil && len(b.pairs) > 0 {
		return !b.isHarmedByPauses()
	}
	return len(v.steps) > 0 && !v.last().HasMetrics
}
