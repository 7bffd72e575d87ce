package inference

import (
	"cmp"
	"slices"
)

// Sum is some nodes in a mean run.
type Sum struct {
	// First is the one of them with the most to save.
	First *Node
	// Nodes counts them, and Shapes counts each once for each of its shapes.
	Nodes, Shapes int
	Calls         float64
	// Nanos is their time, Ruled the part of it in nodes whose work is known, and Roofed that in nodes that have a roof.
	Nanos, Ruled, Roofed float64
	// Least and Saveable are of those that have a roof.
	Least, Saveable float64
	Ops, Bytes      float64

	last *Node
}

// add must get a node's shapes one after the other.
func (s *Sum) add(n *Node) {
	if s.last == nil || s.last.named != n.named {
		s.Nodes++
	}
	s.First, s.last = cmp.Or(s.First, n), n
	nanos := n.Calls * n.Nanos
	s.Shapes++
	s.Calls += n.Calls
	s.Nanos += nanos
	if n.Gap == "" {
		s.Ruled += nanos
		s.Ops += n.Calls * n.Ops
		s.Bytes += n.Calls * n.Bytes()
	}
	if n.Limits != nil {
		s.Roofed += nanos
		s.Least += n.Calls * n.Least()
		s.Saveable += n.Calls * n.Saveable()
	}
}

// Fraction returns the share of their roofs that those with one reach, or 0.
func (s *Sum) Fraction() float64 {
	if s.Roofed == 0 {
		return 0
	}
	return s.Least / s.Roofed
}

// sumBy has a sum for each key, in the order in which they first come.
func sumBy[Key comparable](nodes []*Node, keyOf func(*Node) Key) (sums []*Sum, byKey map[Key]*Sum) {
	byKey = map[Key]*Sum{}
	for _, n := range nodes {
		key := keyOf(n)
		if byKey[key] == nil {
			byKey[key] = &Sum{}
			sums = append(sums, byKey[key])
		}
		byKey[key].add(n)
	}
	return sums, byKey
}

// rank goes by what a node could save in all its shapes. Under a growing cache, each of those is only a small part of it.
func (m *Model) rank() {
	slices.SortStableFunc(m.Nodes, func(a, b *Node) int { return cmp.Compare(b.Calls*b.Saveable(), a.Calls*a.Saveable()) })
	identity := func(n *Node) [3]string { return [3]string{n.Name, n.Operator, n.Provider} }
	named, byIdentity := sumBy(m.Nodes, identity)
	slices.SortStableFunc(named, func(a, b *Sum) int { return cmp.Or(cmp.Compare(b.Saveable, a.Saveable), cmp.Compare(b.Nanos, a.Nanos)) })
	for i, s := range named {
		s.First.named = i
	}
	for _, n := range m.Nodes {
		n.named = byIdentity[identity(n)].First.named
	}
	slices.SortStableFunc(m.Nodes, func(a, b *Node) int { return a.named - b.named })

	m.Named = named
	m.Operators, _ = sumBy(m.Nodes, func(n *Node) string { return n.Operator })
	slices.SortStableFunc(m.Operators, func(a, b *Sum) int { return cmp.Compare(b.Nanos, a.Nanos) })
	m.Total, _ = m.SumWhere(func(*Node) bool { return true })
}

// Rank returns its place in [Model.Named], from 1.
func (n *Node) Rank() int { return n.named + 1 }

// Slowest returns the node with the most time in a run.
func (m *Model) Slowest() *Sum {
	return slices.MaxFunc(m.Named, func(a, b *Sum) int { return cmp.Compare(a.Nanos, b.Nanos) })
}

// SumWhere adds up the nodes that pass a test, and names their operators, the one with the most time first.
func (m *Model) SumWhere(wanted func(*Node) bool) (sum Sum, operators []string) {
	has := map[string]bool{}
	for _, n := range m.Nodes {
		if wanted(n) {
			sum.add(n)
			has[n.Operator] = true
		}
	}
	for _, s := range m.Operators {
		if has[s.First.Operator] {
			operators = append(operators, s.First.Operator)
		}
	}
	return sum, operators
}
