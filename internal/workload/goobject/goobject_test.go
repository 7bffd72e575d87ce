package goobject

import (
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func compiled(t testing.TB, pkg string) []byte {
	return testenv.Read(t, strings.TrimSpace(testenv.Go(t, nil, "list", "-export", "-f={{.Export}}", pkg)))
}

func TestAFunctionNamesWhatItUses(t *testing.T) {
	objects, err := ParseArchive(compiled(t, "unicode/utf8"))
	if err != nil {
		t.Fatal(err)
	}
	numbers, err := ReadNumbers(strings.TrimSpace(testenv.Go(t, nil, "env", "GOROOT")))
	if err != nil || !slices.Contains(numbers.Builtins, "runtime.newobject") {
		t.Fatal(numbers, err)
	}
	var used []string
	for s := range objects[0].Named() {
		if s.Name() != "unicode/utf8.Valid" || s.Kind() != numbers.Text {
			continue
		}
		for _, r := range s.Relocations() {
			if target, err := s.Object.Resolve(r.Target, func(string) *Object { return nil }); err == nil {
				used = append(used, target.Name())
			}
		}
	}
	if !slices.Contains(used, "unicode/utf8.first") {
		t.Errorf("utf8.Valid uses %q", used)
	}
}

func TestPrefix(t *testing.T) {
	if got := Prefix("a.b/c é.v2"); got != "a.b/c%20%c3%a9%2ev2" {
		t.Error(got)
	}
}

// FuzzParseArchive checks that whatever is accepted can be read to its end.
func FuzzParseArchive(f *testing.F) {
	whole := compiled(f, "internal/goarch")
	f.Add(whole)
	f.Add(whole[:len(whole)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		objects, err := ParseArchive(data)
		if (err == nil) != (len(objects) > 0) {
			t.Fatalf("%d objects, and the error %v", len(objects), err)
		}
		for _, o := range objects {
			for s := range o.Named() {
				references := s.CollectorData()
				for _, r := range s.Relocations() {
					references = append(references, r.Target)
				}
				for _, r := range references {
					if target, err := o.Resolve(r, func(string) *Object { return o }); err == nil && len(target.Name())+len(target.Data()) > 2*len(data) {
						t.Fatal("a symbol is larger than its file")
					}
				}
			}
		}
	})
}
