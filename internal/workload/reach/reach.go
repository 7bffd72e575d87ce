// Package reach finds the benchmarks that a change can affect.
//
// It compares the compiled packages of two sides, symbol by symbol. A benchmark function is unchanged if the
// program that the linker would make of it alone, with every package's initializers and TestMain, is the same on both
// sides (walk.go, digest.go). That must also hold of each earlier benchmark that shares a variable with it (variables.go, state.go).
//
// That proof is often too coarse, as where a program uses reflection. So it also
// names the functions by whose entry a run shows whether it meets a change (watch.go).
package reach

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ridgeline-go/ridgeline/internal/workload/goobject"
)

// Package is one that goes into a test binary.
type Package struct {
	ImportPath string // "main" for the one that the go command writes
	Archive    string // the path of its compiled form
	// OwnFiles holds the paths of its Go files, if it is a part of the repository.
	OwnFiles []string
}

// Side is one version of a test binary.
type Side struct {
	Packages []Package
	// Benchmarks holds the functions that would run, in their order.
	Benchmarks []string
}

// Question is two versions of a package's test binary.
type Question struct {
	GOROOT, ImportPath string
	Sides              [2]Side
	// IsShuffled says that any benchmark may run before any other.
	IsShuffled bool
	// Names holds those of some files, to be looked for in each benchmark's strings.
	Names []string
}

// Analyzer reads each package once, however many binaries have it. The zero value is ready, and safe for concurrent use.
type Analyzer struct {
	numbers memo[goobject.Numbers] // by GOROOT
	objects memo[[]*goobject.Object]
	usages  memo[usages]
}

// memo computes each key's value once.
type memo[T any] struct{ values sync.Map }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (T, error))()
}

// Compare reads both sides. After an error, nothing is known.
func (a *Analyzer) Compare(q Question) (*Answer, error) {
	numbers, err := a.numbers.get(q.GOROOT, func() (goobject.Numbers, error) { return goobject.ReadNumbers(q.GOROOT) })
	if err != nil {
		return nil, err
	}
	var views [2]*view
	shared := variables{}
	for i, side := range q.Sides {
		p, err := a.load(numbers, side)
		if err != nil {
			return nil, err
		}
		views[i] = &view{program: p, Side: side, question: q}
		maps.Copy(shared, a.sharedVariables(side))
	}
	views[0].other, views[1].other = views[1], views[0]
	answer := &Answer{}
	for i, v := range views {
		answer.sides[i] = v.explore(shared)
	}
	for i, v := range views {
		answer.watches[i] = v.findWatch(shared)
	}
	answer.startsOtherwise = !slices.EqualFunc(views[0].startup, views[1].startup, func(a, b *symbol) bool { return a.name == b.name })
	return answer, errors.Join(views[0].err, views[1].err)
}

func (a *Analyzer) load(numbers goobject.Numbers, side Side) (*program, error) {
	packages := map[string][]*goobject.Object{}
	for _, p := range side.Packages {
		objects, err := a.objects.get(p.Archive, func() ([]*goobject.Object, error) {
			data, err := os.ReadFile(p.Archive)
			if err != nil {
				return nil, errors.Unwrap(err)
			}
			return goobject.ParseArchive(data)
		})
		if err != nil {
			return nil, fmt.Errorf("the compiled %s cannot be read: %w", p.ImportPath, err)
		}
		packages[p.ImportPath] = objects
	}
	return newProgram(numbers, packages), nil
}

// readable returns a symbol's name without the folders of its package.
func readable(name string) string {
	if task, isTask := strings.CutSuffix(name, "..inittask"); isTask {
		name = task + ".init"
	}
	kind := ""
	for prefix, words := range map[string]string{"type:": "the type ", "go:itab.": "the methods of "} {
		if rest, found := strings.CutPrefix(name, prefix); found {
			kind, name = words, rest
		}
	}
	const longest = 120
	return fmt.Sprintf("%s%.*s", kind, longest, strings.ReplaceAll(folders.ReplaceAllString(version.ReplaceAllString(name, "."), ""), "%2e", "."))
}

var (
	folders = regexp.MustCompile(`[\w.~%-]+/`)
	version = regexp.MustCompile(`/v\d+\.`)
)
