package reach

import (
	"bytes"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/workload/goobject"
)

// Abilities is how a benchmark can depend on files that are not built into it.
type Abilities struct {
	// OnlyOpens says that a run has shown it to learn of files in no way but by opening them.
	OnlyOpens                              bool
	StartsPrograms, ParsesGo, ListsFolders bool
	// Names holds those of the question's names that are in one of its strings.
	Names []string
}

// abilitiesOf takes the names of functions that can run. Each that it looks for is too large to be inlined.
func abilitiesOf(functions []string) (can Abilities) {
	looksUp := false
	for _, name := range functions {
		switch name {
		case "os.StartProcess", "syscall.StartProcess", "syscall.forkExec", "syscall.Exec", "plugin.open":
			can.StartsPrograms = true
		case "go/scanner.(*Scanner).Scan", "go/build.(*Context).Import":
			can.ParsesGo = true
		case "os.(*File).readdir":
			can.ListsFolders = true
		case "syscall.fstatat", "syscall.Faccessat", "syscall.readlinkat", "internal/syscall/unix.Fstatat",
			"golang.org/x/sys/unix.Fstatat", "golang.org/x/sys/unix.Statx", "golang.org/x/sys/unix.Faccessat":
			looksUp = true
		}
	}
	can.OnlyOpens = !looksUp && !can.StartsPrograms && !can.ListsFolders
	return can
}

// isDoor reports whether a function gives some ability.
func isDoor(function string) bool {
	can := abilitiesOf([]string{function})
	return !can.OnlyOpens || can.ParsesGo
}

func (w *walk) abilities(names []string) Abilities {
	reached := make([]string, len(w.reached))
	for i, s := range w.reached {
		reached[i] = s.name
	}
	can := abilitiesOf(reached)
	can.OnlyOpens = false
	can.Names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		hasIt := func(d goobject.Symbol) bool { return bytes.Contains(d.Data(), []byte(name)) }
		return !slices.ContainsFunc(w.reached, func(s *symbol) bool { return s.is(hasIt) })
	})
	return can
}

func (a Abilities) join(b Abilities) Abilities {
	return Abilities{
		OnlyOpens: a.OnlyOpens && b.OnlyOpens, StartsPrograms: a.StartsPrograms || b.StartsPrograms,
		ParsesGo: a.ParsesGo || b.ParsesGo, ListsFolders: a.ListsFolders || b.ListsFolders, Names: union(a.Names, b.Names),
	}
}
