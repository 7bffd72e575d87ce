package compiler

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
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
	remarks, logs := Remarks{}, filepath.Join(dir, "a log")
	testenv.Go(t, nil, "tool", "compile", "-p=m", Flag(logs), "-o", filepath.Join(dir, "m.o"), file)
	if err := remarks.Read(os.DirFS(logs)); err != nil {
		t.Fatal(err)
	}
	if got := remarks.On(file, 6); len(got) != 1 || got[0].Subject != "copied" || got[0].Reason != "kept = &copied (assign) at m.go:7" {
		t.Errorf("got %+v", got)
	}
	if got := remarks.On(file, 10); len(got) != 1 || got[0].Kind != record.NotInlined || !strings.Contains(got[0].Reason, "DEFER") {
		t.Errorf("got %+v", got)
	}
	if got := remarks.On(filepath.Join(dir, "other", "m.go"), 6); got != nil {
		t.Errorf("a file of another folder has %+v", got)
	}
}

func FuzzRemarks(f *testing.F) {
	f.Add(`{"file":"m.go"} {"range":{"start":{"line":6}},"message":"x escapes to heap","relatedInformation":[{"message":"escflow: from y"}]}`)
	f.Fuzz(func(t *testing.T, log string) {
		remarks := Remarks{}
		if _ = remarks.add(strings.NewReader(log)); len(remarks.On("m.go", 6)) > strings.Count(log, "{") {
			t.Error("a remark came from nowhere")
		}
	})
}
