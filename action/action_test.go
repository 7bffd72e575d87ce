package action

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

type step struct {
	ID, Uses, Run string
	Dir           string `yaml:"working-directory"`
	Env           map[string]string
}

// project is a repository on GitHub, and a runner's folders.
type project struct {
	*testing.T
	origin, temp string
}

func (p project) git(dir string, args ...string) string {
	p.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p project) commit(files map[string]string) string {
	testenv.WriteFiles(p, p.origin, files)
	p.git(p.origin, "add", ".")
	p.git(p.origin, "commit", "-qm", "edit")
	return p.git(p.origin, "rev-parse", "HEAD")
}

// checkOut does what actions/checkout does by default.
func (p project) checkOut(commit string) string {
	dir := p.TempDir()
	p.git(dir, "init", "-q")
	p.git(dir, "remote", "add", "origin", "file://"+p.origin)
	p.git(dir, "fetch", "-q", "--depth=1", "origin", commit)
	p.git(dir, "checkout", "-q", "--detach", commit)
	return dir
}

// job is what a run of the action has left.
type job struct {
	status                int
	log, summary, results string
}

var expression = regexp.MustCompile(`\$\{\{ *(.*?) *\}\}`)

// run takes the steps that are scripts. before is called ahead of each that uses another action.
func (p project) run(workspace, event string, context map[string]string, before func(uses, results string)) (j job) {
	var a action
	if err := yaml.Unmarshal(testenv.Read(p, "../action.yml"), &a); err != nil {
		p.Fatal(err)
	}
	for name, input := range a.Inputs {
		if _, isGiven := context["inputs."+name]; !isGiven {
			context["inputs."+name] = input.Default
		}
	}
	expand := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(whole string) string { return context[expression.FindStringSubmatch(whole)[1]] })
	}
	summary := filepath.Join(p.TempDir(), "summary")
	for _, s := range a.Runs.Steps {
		if s.Uses != "" || j.status != 0 {
			if before != nil {
				before(s.Uses, j.results)
			}
			continue
		}
		if expression.MatchString(s.Run) {
			p.Errorf("an expression would become a part of the script %s", s.Run)
		}
		outputs := filepath.Join(p.TempDir(), "outputs")
		cmd := exec.Command("bash", "-eo", "pipefail", "-c", s.Run)
		cmd.Dir, cmd.Env = filepath.Join(workspace, expand(s.Dir)), append(os.Environ(), "GITHUB_ACTION_PATH="+testenv.Root(p),
			"RUNNER_TEMP="+p.temp, "GITHUB_EVENT_NAME="+event, "GITHUB_OUTPUT="+outputs, "GITHUB_STEP_SUMMARY="+summary)
		for name, value := range s.Env {
			cmd.Env = append(cmd.Env, name+"="+expand(value))
		}
		log, _ := cmd.CombinedOutput()
		j.status, j.log = cmd.ProcessState.ExitCode(), j.log+string(log)
		written, _ := os.ReadFile(outputs)
		for line := range strings.Lines(string(written)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			context["steps."+s.ID+".outputs."+name] = value
		}
		j.results = context["steps.look.outputs.results"]
	}
	text, _ := os.ReadFile(summary)
	j.summary = string(text)
	return j
}

func (p project) expect(j job, status int, patterns ...string) {
	p.Helper()
	for _, pattern := range append(patterns, "") {
		if j.status != status || !regexp.MustCompile(pattern).MatchString(j.log+j.summary) {
			p.Fatalf("want the status %d and %#q, got %d:\n%s\n%s", status, pattern, j.status, j.log, j.summary)
		}
	}
}

// allocating has two benchmarks. The first has a name that would be commands to a runner, and markup to a page.
func allocating(first, second int) map[string]string {
	return map[string]string{"lib/m_test.go": fmt.Sprintf(`package m
import "testing"
var kept []byte
func BenchmarkFirst(b *testing.B) {
	b.Run("<b>::error,%%0A##[x]", func(b *testing.B) { for range b.N { for range %d { kept = make([]byte, 64) } } })
}
func BenchmarkSecond(b *testing.B) { for range b.N { for range %d { kept = make([]byte, 64) } } }
`, first, second)}
}

func TestTheActionsSteps(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	testenv.Program(t, "git")
	testenv.Program(t, "bash")
	p := project{t, t.TempDir(), t.TempDir()}
	p.git(p.origin, "init", "-q", "-b", "main")
	p.git(p.origin, "config", "uploadpack.allowAnySHA1InWant", "true")
	p.commit(map[string]string{"go.mod": "module m\n\ngo 1.26\n"})
	forked := p.commit(allocating(1, 1))
	p.git(p.origin, "checkout", "-qb", "pull")
	pull := p.commit(allocating(2, 1))
	p.git(p.origin, "checkout", "-q", "main")
	main := p.commit(allocating(1, 3)) // which is not the pull request's doing
	p.git(p.origin, "checkout", "-qb", "merged")
	p.git(p.origin, "merge", "-q", "--no-commit", "-s", "ours", "pull")
	merged := p.commit(allocating(2, 3))
	event := func(more ...string) map[string]string {
		context := map[string]string{
			"github.event.pull_request.head.sha": pull, "github.event.pull_request.base.sha": forked, "inputs.flags": "--unit=allocs/op\n",
		}
		for i := 0; i < len(more); i += 2 {
			context[more[i]] = more[i+1]
		}
		return context
	}
	const oneRegression = `The gate fails: 1 regression and 0 improvements`

	t.Run("a trial merge in a shallow clone", func(t *testing.T) {
		p := project{t, p.origin, p.temp}
		j := p.run(p.checkOut(merged), "pull_request", event(), nil)
		p.expect(j, 1, oneRegression, `(?m)^::stop-commands::\w{32}\n(?s:.*)\n::\w{32}::\n::error file=lib/m_test.go,line=4,title=Slower%3A m/lib.First/<b>%3A%3Aerror%2C%250A[^:]*::.*from 1 to 2 allocs/op.*\n[^:]`)
		if regexp.MustCompile(`[^\\]<b>`).MatchString(j.summary) {
			t.Errorf("a name is markup in:\n%s", j.summary)
		}
	})
	t.Run("the branch itself", func(t *testing.T) {
		p := project{t, p.origin, p.temp}
		p.expect(p.run(p.checkOut(pull), "pull_request", event("github.event.pull_request.base.sha", main), nil), 1, oneRegression)
	})
	t.Run("a given base", func(t *testing.T) {
		p := project{t, p.origin, p.temp}
		p.expect(p.run(p.checkOut(main), "workflow_dispatch", event("inputs.base", forked), nil), 1, oneRegression, "from 1 to 3 allocs/op")
	})
	t.Run("what cannot be gated", func(t *testing.T) {
		p := project{t, p.origin, p.temp}
		workspace := p.checkOut(main)
		p.expect(p.run(workspace, "pull_request", event(), nil), 2, "(?m)^    The checkout does not have the pull request's commits")
		p.expect(p.run(workspace, "pull_request_target", event(), nil), 2, "Use pull_request")
		p.expect(p.run(workspace, "pull_request", event("inputs.base", "$(touch made)"), nil), 2, "cannot be fetched")
		if p.git(workspace, "status", "--porcelain") != "" {
			t.Error("an input was run")
		}
	})
	t.Run("shards", func(t *testing.T) {
		p := project{t, p.origin, p.temp}
		var shards []string
		for _, shard := range []string{"1/2", "2/2"} {
			shards = append(shards, p.run(p.checkOut(merged), "pull_request", event("inputs.shard", shard), nil).results)
		}
		judge := func(shards ...string) job {
			return p.run(t.TempDir(), "pull_request", map[string]string{"inputs.merge": "true"}, func(uses, results string) {
				for i := 0; i < len(shards) && strings.Contains(uses, "download-artifact"); i++ {
					if err := os.CopyFS(filepath.Join(results, "shards", fmt.Sprint(i)), os.DirFS(shards[i])); err != nil {
						t.Fatal(err)
					}
				}
			})
		}
		p.expect(judge(shards...), 1, oneRegression)
		p.expect(judge(shards[0]), 2, "missing: shard 2/2")
	})
	t.Run("the history has each commit, whichever job comes first", func(t *testing.T) {
		p := project{t, p.origin, p.temp}
		push := func(before, after string) job {
			return p.run(p.checkOut(after), "push", map[string]string{"github.event.before": before, "inputs.flags": "--count=1\n--benchtime=1ms"}, nil)
		}
		p.expect(push(forked, merged), 0, "over 2 runs|in 2 runs|and 2 runs")
		p.expect(push(strings.Repeat("0", 40), forked), 0)
		for _, commit := range []string{forked, main, merged} {
			if note := p.git(p.origin, "notes", "--ref=ridgeline", "show", commit); !strings.Contains(note, commit) || !strings.Contains(note, "BenchmarkSecond") {
				t.Errorf("the note of %s is:\n%s", commit, note)
			}
		}
	})
}
