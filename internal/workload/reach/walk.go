package reach

import (
	"go/token"
	"slices"
	"strings"
)

// walk finds all that some roots can run or read, by the rules with which the linker drops dead code. A function
// counts once its address is taken. A method counts once its type is in an interface, and one with its name and signature is called.
type walk struct {
	*program
	// reached is in the order found, and those from next on are still to be looked into.
	reached []*symbol
	next    int
	marks   []mark // by id

	// inInterfaces holds the types, and uncalled those of their methods that do not count yet.
	inInterfaces []*symbol
	uncalled     []method
	called       map[methodID]bool
	reflects     bool
}

type mark struct{ isReached, isInInterface bool }

func (p *program) newWalk() *walk { return &walk{program: p, called: map[methodID]bool{}} }

func (w *walk) markOf(s *symbol) *mark {
	if s.id >= len(w.marks) {
		w.marks = append(w.marks, make([]mark, w.size()-len(w.marks))...)
	}
	return &w.marks[s.id]
}

func (w *walk) has(name string) bool {
	return w.named[name] != nil && w.markOf(w.named[name]).isReached
}

func (w *walk) add(symbols ...*symbol) {
	for _, s := range symbols {
		if s != nil && !w.markOf(s).isReached {
			w.markOf(s).isReached, w.reached = true, append(w.reached, s)
		}
	}
}

// putInInterface does the same to the types that reflection can get from this one.
func (w *walk) putInInterface(s *symbol) {
	if s == nil || w.markOf(s).isInInterface || !w.linksOf(s).isType && !s.links.isItab {
		return
	}
	w.markOf(s).isInInterface, w.inInterfaces = true, append(w.inInterfaces, s)
	l := w.linksOf(s)
	w.uncalled = append(w.uncalled, l.methods...)
	for _, m := range l.methods {
		w.putInInterface(m.signature)
	}
	for _, part := range l.targets {
		w.putInInterface(part)
	}
}

// followReferences goes as far as it can without a call through an interface.
func (w *walk) followReferences() {
	for ; w.next < len(w.reached); w.next++ {
		s := w.reached[w.next]
		l := w.linksOf(s)
		w.add(l.targets...)
		w.add(l.converted...)
		for _, converted := range l.converted {
			w.putInInterface(converted)
		}
		if l.isItab {
			w.putInInterface(s)
		}
		for _, id := range l.calls {
			w.called[id] = true
		}
		w.reflects = w.reflects || l.reflects
	}
}

// finish follows everything.
func (w *walk) finish() {
	for found := true; found; found = w.next < len(w.reached) {
		w.followReferences()
		w.uncalled = slices.DeleteFunc(w.uncalled, func(m method) bool {
			isCalled := w.called[m.methodID] || w.called[methodID{name: m.name}] || w.reflects && token.IsExported(m.name)
			if isCalled {
				w.add(m.signature, m.entries[0], m.entries[1])
			}
			return isCalled
		})
	}
}

// initializers returns those of the packages that have work to do, in the order in which they run: of those whose
// imports are done, always the first by name.
func (p *program) initializers() (order []*symbol) {
	pending := []*symbol{p.find("main..inittask")}
	for i := 0; i < len(pending); i++ {
		for _, earlier := range p.linksOf(pending[i]).earlier {
			if !slices.Contains(pending, earlier) {
				pending = append(pending, earlier)
			}
		}
	}
	slices.SortFunc(pending, func(a, b *symbol) int { return strings.Compare(a.name, b.name) })
	isDone := map[*symbol]bool{}
	for len(pending) > 0 {
		i := max(0, slices.IndexFunc(pending, func(task *symbol) bool {
			return !slices.ContainsFunc(task.links.earlier, func(earlier *symbol) bool { return !isDone[earlier] })
		}))
		if isDone[pending[i]] = true; len(pending[i].links.targets) > 0 {
			order = append(order, pending[i])
		}
		pending = slices.Delete(pending, i, i+1)
	}
	return order
}
