package explain

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// loop is a cycle in a function's control flow, without the loops inside it.
type loop struct {
	header *instruction
	own    []*instruction
}

// markLoops gives each instruction its innermost loop.
func (p *program) markLoops() {
	for start := 0; start < len(p.code); {
		function := p.functionAround(start)
		for _, l := range findLoops(function, function[0].entry) {
			for _, in := range l.own {
				in.loop = 1 + p.indexOf(l.header.site)
			}
		}
		start += len(function)
	}
}

// findLoops works on the executed instructions of one function, in address
// order. Address ranges would not do: Go lays an outer loop's step out before
// its inner loop. A jump to the entry only restarts the function on a larger stack.
func findLoops(code []*instruction, entry uint64) []loop {
	if !slices.ContainsFunc(code, func(in *instruction) bool { return in.Branches && in.Offset <= 0 }) {
		return nil
	}
	index := map[uint64]int64{}
	for i, in := range code {
		index[in.site.address] = int64(i)
	}
	flow := simple.NewDirectedGraph()
	for i, in := range code {
		var successors []uint64
		if in.Branches {
			successors = append(successors, uint64(int64(in.site.address)+in.Offset))
		}
		if in.Length == 0 && i+1 < len(code) { // undecoded
			successors = append(successors, code[i+1].site.address)
		} else if !in.Stops {
			successors = append(successors, in.site.address+uint64(in.Length))
		}
		for _, address := range successors {
			if j, executed := index[address]; executed && j != int64(i) && (address != entry || !in.Stops) {
				flow.SetEdge(simple.Edge{F: simple.Node(i), T: simple.Node(j)})
			}
		}
	}
	// Each cycle is a loop. Cutting the edges back to its header leaves the loops inside it.
	headerOf := map[int64]int64{}
	for cut := true; cut; {
		cut = false
		for _, cycle := range topo.TarjanSCC(flow) {
			if len(cycle) > 1 {
				header := cutAtHeader(flow, cycle)
				for _, node := range cycle {
					headerOf[node.ID()] = header
				}
				cut = true
			}
		}
	}
	own := map[int64][]*instruction{}
	for i, in := range code {
		if header, inLoop := headerOf[int64(i)]; inLoop {
			own[header] = append(own[header], in)
		}
	}
	var loops []loop
	for header, instructions := range own {
		loops = append(loops, loop{code[header], instructions})
	}
	slices.SortFunc(loops, func(a, b loop) int { return cmp.Compare(a.header.site.address, b.header.site.address) })
	return loops
}

// cutAtHeader finds the first node at which control enters a cycle, and removes the cycle's edges to it.
func cutAtHeader(flow *simple.DirectedGraph, cycle []graph.Node) int64 {
	slices.SortFunc(cycle, func(a, b graph.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	inside := map[int64]bool{}
	for _, node := range cycle {
		inside[node.ID()] = true
	}
	header := cycle[max(0, slices.IndexFunc(cycle, func(node graph.Node) bool {
		return slices.ContainsFunc(graph.NodesOf(flow.To(node.ID())),
			func(from graph.Node) bool { return !inside[from.ID()] })
	}))].ID()
	for _, node := range cycle {
		flow.RemoveEdge(node.ID(), header)
	}
	return header
}
