package collect

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

const locking = `func (s *store) do(c *session) {
	s.big.Lock()
	defer s.big.Unlock()
	c.mine.Lock()
	c.mine.Unlock()
}
func two() {
	defer a.Unlock()
	defer b.Unlock()
	go func() {
		unlock()
	}()
	select {
	case <-quit:
	case jobs <- f(&x):
	}
	cache.Store(1, &y)
}
`

func TestALockIsNamedOnlyWhereItsLineTells(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.go")
	if err := os.WriteFile(path, []byte(locking), 0o666); err != nil {
		t.Fatal(err)
	}
	const lock, unlock = "sync.(*Mutex).Lock", "sync.(*Mutex).Unlock"
	for _, c := range []struct {
		line  int
		calls []string
		want  string
	}{
		{2, []string{lock}, "s.big"}, {5, []string{unlock}, "c.mine"}, {6, []string{unlock}, "s.big"},
		{11, []string{unlock}, ""}, {18, []string{unlock}, ""},
		{13, []string{"runtime.selectgo"}, ""}, {15, []string{"runtime.selectnbsend"}, "jobs"},
		{17, []string{lock, "sync.(*Map).Store"}, "cache"},
	} {
		w := &evidence.Workload{Program: evidence.Program{
			Frames: []evidence.Frame{{Function: "m.f", File: "m.go", Path: path, Line: c.line, Own: true}}, Places: []evidence.Place{{}},
		}}
		var use evidence.Use
		for _, function := range c.calls {
			use.Passes(evidence.Frame{Function: function})
		}
		if got, _ := newRecorder(w, &symbols.Table{}, nil, sourcesBuiltAt(time.Now().Add(time.Hour))).nameSubject(use); got.Name != c.want {
			t.Errorf("line %d: got %q, want %q", c.line, got.Name, c.want)
		}
	}
}
