package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// manual returns each page's text, by its path.
func manual(t *testing.T) map[string]string {
	root := testenv.Root(t)
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			pages[path] = string(testenv.Read(t, path))
		}
	}
	return pages
}

// briefly shortens the suite, as GOFLAGS does the benchmarks.
const briefly = `ridgeline() { if [ "$1" = run ]; then command ridgeline "$@" --count 2 --benchtime 1ms; else command ridgeline "$@"; fi; }
`

// A block of sh in a task is run, and the titles in a block of text after it must be in its output.
func TestTheTasksOfTheManualWork(t *testing.T) {
	t.Parallel()
	if testing.Short() || runtime.GOOS != "linux" || runtime.NumCPU() < 2 {
		t.Skip("needs Linux, two CPUs and a minute")
	}
	testenv.Program(t, "git")
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(t), "docs", "tasks", "*.md"))
	checkout, outputs := likeTheCheckout(t), map[string]string{}
	for _, path := range paths {
		dir, output, ran := checkout, "", 0
		if filepath.Base(path) == "gate.md" {
			dir = repositoryWithASlowEdit(t)
		}
		for _, block := range fenced.FindAllStringSubmatch(string(testenv.Read(t, path)), -1) {
			for line := range strings.Lines(block[2]) {
				switch {
				case block[1] == "sh" && (outputs[line] == "" || !strings.HasPrefix(line, "ridgeline run")):
					output = runInShell(t, dir, line)
					outputs[line], ran = output, ran+1
				case block[1] == "sh":
					output = outputs[line]
				case block[1] == "text" && isTitle(line) && !strings.Contains(withoutProcs(output), withoutProcs(line)):
					t.Errorf("%s shows %q, which is not in\n%s", path, line, output)
				}
			}
		}
		if ran == 0 {
			t.Errorf("%s has no command of its own", path)
		}
	}
}

// isTitle leaves out those that hold a measurement or a processor's name, and that of a verdict,
// which on a busy host comes first and so takes the benchmark's title.
func isTitle(line string) bool {
	return line[0] >= 'A' && line[0] <= 'Z' && !strings.Contains(line, "AMD") && !strings.HasPrefix(line, "Why ")
}

func withoutProcs(text string) string { return regexp.MustCompile(`-\d+`).ReplaceAllString(text, "") }

// runInShell expects a gate to fail, and anything else to succeed.
func runInShell(t *testing.T, dir, line string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", briefly+line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=-vet=off -benchtime=30ms")
	output, err := cmd.CombinedOutput()
	want := 0
	if strings.Contains(line, "--gate") {
		want = 1
	}
	if cmd.ProcessState.ExitCode() != want {
		t.Fatalf("%s%v\n%s", line, err, output)
	}
	return string(output)
}

// likeTheCheckout has the examples, and the files that the manual asks its reader to bring.
func likeTheCheckout(t *testing.T) string {
	root, dir := testenv.Root(t), t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	const module = "github.com/ridgeline-go/ridgeline"
	read := func(path string) string { return string(testenv.Read(t, filepath.Join(root, path))) }
	testenv.WriteFiles(t, dir, map[string]string{
		"go.mod": strings.Replace(read("go.mod"), module, "example.com/manual", 1) +
			"require " + module + " v0.0.0\nreplace " + module + " => " + root + "\n",
		"go.sum":         read("go.sum"),
		"mobilenet.json": read("cmd/ridgeline/testdata/inputs/trace.json"),
		"zen5.txt":       read("report/testdata/v1-deep/bench.txt"),
	})
	return dir
}

func repositoryWithASlowEdit(t *testing.T) string {
	dir := t.TempDir()
	source := os.DirFS(filepath.Join(testenv.Root(t), "examples", "totals"))
	code, err := fs.ReadFile(source, "totals.go")
	if err != nil || os.CopyFS(dir, source) != nil {
		t.Fatal("the example cannot be copied")
	}
	runInShell(t, dir, "go mod init example.com/totals && git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base")
	testenv.WriteFiles(t, dir, map[string]string{"totals.go": strings.Replace(string(code), "parse(line)", "parse(strings.ToUpper(line))", 1)})
	return dir
}

func TestTheManualsFlagsExist(t *testing.T) {
	command, flag := regexp.MustCompile("(?m)(?:^|`)ridgeline ([a-z]+)([^`\n]*)"), regexp.MustCompile(`[ \[](--[a-z][\w-]*)`)
	for path, page := range manual(t) {
		for _, use := range command.FindAllStringSubmatch(page, -1) {
			var help strings.Builder
			if execute([]string{use[1], "--help"}, nil, &help, &help) != 0 {
				t.Errorf("%s has the command %q", path, use[1])
			}
			ours, _, _ := strings.Cut(use[2], " -- ")
			for _, name := range flag.FindAllStringSubmatch(ours, -1) {
				if !slices.Contains(strings.Fields(help.String()), name[1]) {
					t.Errorf("%s gives %s the flag %s", path, use[1], name[1])
				}
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	pages := manual(t)
	for path, page := range pages {
		for _, to := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if to[1] != "" {
				target = filepath.Join(filepath.Dir(path), to[1])
			}
			isIt := func(found []string) bool {
				return strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(found[1], "")), " ", "-") == to[2]
			}
			if _, err := os.Stat(target); err != nil || to[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), isIt) {
				t.Errorf("%s links to %s", path, to[0][1:])
			}
		}
	}
}

func TestTheManualShowsTheLayerAsItIs(t *testing.T) {
	root := testenv.Root(t)
	if !strings.Contains(manual(t)[filepath.Join(root, "docs", "tasks", "layer.md")], string(testenv.Read(t, filepath.Join(root, "examples", "models", "layer.json")))) {
		t.Error("the page has another spec than the example")
	}
}
