package compiler

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

const source = `package m

var kept *int

func Keep(v int) {
	copied := v
	kept = &copied
}

func Guarded(f func()) {
	defer f()
}
`

func TestTheToolchainsOwnReasonsAreRead(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{"m.go": source})
	file := filepath.Join(dir, "m.go")
	var remarks Remarks
	printed := testenv.Go(t, nil, "tool", "compile", Flag, "-o", filepath.Join(dir, "m.o"), file)
	if err := remarks.Read(dir, strings.NewReader(printed)); err != nil {
		t.Fatal(err)
	}
	if got := remarks.Escapes(file, 6); len(got) != 1 || got[0].Subject != "copied" ||
		got[0].Reason != "kept = &copied (assign) at m.go:7" {
		t.Errorf("got %+v from\n%s", got, printed)
	}
	if got := remarks.WhyNotInlined(file, 10); !strings.Contains(got, "DEFER") {
		t.Errorf("got %q", got)
	}
	if got := remarks.Escapes(filepath.Join(dir, "other", "m.go"), 6); got != nil {
		t.Errorf("a file of another folder has %+v", got)
	}
}

func FuzzRemarks(f *testing.F) {
	f.Add(
		"m.go:6:2: x escapes to heap in F:\nm.go:6:2:     from &x (address-of) at m.go:7:9\nm.go:9:6: cannot inline G: why\n")
	f.Fuzz(func(t *testing.T, printed string) {
		var remarks Remarks
		if err := remarks.Read("", strings.NewReader(printed)); err != nil {
			t.Fatal(err)
		}
		if len(remarks.Escapes("m.go", 6)) > strings.Count(printed, "escapes to heap") {
			t.Error("an escape came from nowhere")
		}
	})
}
