package main

import (
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ridgeline": main}) }

// TestScripts runs the command as a user would. "status N ARGS…" runs it and expects that exit status.
func TestScripts(t *testing.T) {
	// Under nohup or in the background, the scripts would inherit that these are ignored, and wait for ever after they send one.
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	goEnv := strings.Fields(testenv.Go(t, nil, "env", "GOCACHE", "GOMODCACHE"))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", testenv.Root(t))
			env.Setenv("GOCACHE", goEnv[0])
			env.Setenv("GOMODCACHE", goEnv[1])
			return nil
		},
		// Under CI every program is there, so a script that needs one fails instead of skipping.
		Condition: func(condition string) (bool, error) {
			_, err := exec.LookPath(strings.TrimPrefix(condition, "have:"))
			return err == nil || os.Getenv("RIDGELINE_CI") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec("ridgeline", args[1:]...); err != nil {
					got = err.Error()
				}
				if got != "exit status "+args[0] {
					ts.Fatalf("got %s, want %s", got, args[0])
				}
			},
		},
	})
}
