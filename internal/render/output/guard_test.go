package output

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func TestGuard(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{
		"old.txt": "BenchmarkA-2 100 5 ns/op\nPASS\n", "failed.txt": Unfinished, "notes.txt": "Benchmarks with only a byte rate\n  3 more\n",
		"profile.json": `{"metadata": {"schema_version": 1}}`, "perf.txt": "1.29,msec,task-clock,1290830,100.00,0.008,CPUs utilized\n",
		"host.txt":  "BenchmarkClock/policy=single 1 3 GHz\n",
		"a_test.go": "package a", "script": "#!/bin/sh\n", "bin/tool": "anything", "in.txt": "1\n", "kept.txt": "precious",
	})
	t.Chdir(dir)
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	for _, err := range []error{os.Chmod("bin/tool", 0o755), os.Chmod("kept.txt", 0o444), os.Symlink("a_test.go", "link.txt")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		guard   Guard
		targets []Target
		refusal string
	}{
		{Guard{}, []Target{{"new.txt", Report}, {"notes.txt", Report}, {"failed.txt", Report}, {"", Report}, {"-", Report}}, ""},
		{Guard{}, []Target{{"old.txt", BenchmarkText}, {"profile.json", SavedProfile}, {os.DevNull, Report}, {os.DevNull, Report}}, ""},
		{Guard{}, []Target{{"old.txt", Report}}, "holds measurements"},
		{Guard{}, []Target{{"old.txt", SavedProfile}}, "holds measurements"},
		{Guard{}, []Target{{"profile.json", Report}}, "holds measurements"},
		{Guard{}, []Target{{"perf.txt", Report}}, "holds measurements"},
		{Guard{}, []Target{{"host.txt", BenchmarkText}}, "holds measurements"},
		{Guard{Command: []string{"echo", "new"}}, []Target{{"new", Report}}, ""},
		{Guard{Command: []string{"awk", "-fin.txt"}}, []Target{{"in.txt", Report}}, "the input in.txt"},
		{Guard{}, []Target{{"a_test.go", BenchmarkText}}, "source code"},
		{Guard{}, []Target{{"link.txt", BenchmarkText}}, "source code"},
		{Guard{}, []Target{{"script", Report}}, "is a program"},
		{Guard{}, []Target{{"kept.txt", Report}}, "write-protected"},
		{Guard{}, []Target{{"bin", Report}}, "a folder"},
		{Guard{}, []Target{{"gone/new.txt", Report}}, "cannot write in"},
		{Guard{}, []Target{{"new.txt", Report}, {filepath.Join(dir, "new.txt"), Report}}, "twice"},
		{Guard{Uses: []string{"./in.txt"}}, []Target{{"in.txt", Report}}, "the input ./in.txt"},
		{Guard{Command: []string{"tool"}}, []Target{{"bin/tool", Report}}, "the program tool"},
		{Guard{Command: []string{"tool", "--from=in.txt"}}, []Target{{"in.txt", Report}}, "the input in.txt"},
		{Guard{Command: []string{"sh", "-c", "wc <in.txt"}}, []Target{{"in.txt", Report}}, "the input in.txt"},
	} {
		first := c.targets[0]
		if err := c.guard.Check(c.targets...); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%v: got %v, want %q", first, err, c.refusal)
		}
	}
}
