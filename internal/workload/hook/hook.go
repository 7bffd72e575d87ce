// Package hook gets inside package testing, with no change to the user's code.
//
// [Prepare] patches a copy of the user's own benchmark.go, and has the go command lay that and the
// files in _testing over their GOROOT. A binary built so is as usual until its environment asks for more:
//
//   - with [RequestSteps] it reports each step of each benchmark, and waits for an [Order];
//   - with [RequestProfile] it profiles one benchmark, for as long as its timer runs;
//   - with [RequestCounting] it runs one for valgrind.
package hook

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

//go:embed _testing/*
var additions embed.FS

// Misfit is the error for a toolchain that the hook does not fit.
type Misfit string

func (m Misfit) Error() string { return string(m) }

// WhyNoProbe returns "" for a platform on which the hook can find quiet chunks.
func WhyNoProbe(env gotest.GoEnv) string {
	if env.GOOS == "windows" || env.GOARCH != "amd64" && env.GOARCH != "arm64" {
		return "there is no probe for " + env.GOOS + "/" + env.GOARCH
	}
	return ""
}

// overlay is the go command's file of that name.
type overlay struct{ Replace map[string]string }

// Prepare writes the hook for a toolchain into a new folder, and returns how to build with it.
// It takes in the overlay at usersOverlay, unless that is "".
func Prepare(env gotest.GoEnv, usersOverlay, dir string) (gotest.Builder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return gotest.Builder{}, err
	}
	var builder gotest.Builder
	root := env.GOROOT
	// The go command refuses an overlay beneath the module cache, where it keeps the toolchains that it downloads.
	if env.InModuleCache(root) {
		root = filepath.Join(dir, "goroot")
		if err := os.Symlink(env.GOROOT, root); err != nil {
			return gotest.Builder{}, err
		}
		builder.Program, builder.Env = filepath.Join(root, "bin", "go"), []string{"GOROOT=" + root, "GOTOOLCHAIN=local"}
	}
	files := overlay{Replace: map[string]string{}}
	if usersOverlay != "" {
		text, err := os.ReadFile(usersOverlay)
		if err != nil || json.Unmarshal(text, &files) != nil || files.Replace == nil {
			return gotest.Builder{}, Misfit("the probe cannot join the -overlay of GOFLAGS")
		}
	}
	testing := filepath.Join(root, "src", "testing")
	source, err := os.ReadFile(filepath.Join(testing, "benchmark.go"))
	patched, fits := apply(string(source))
	if err != nil || !fits || files.Replace[filepath.Join(testing, "benchmark.go")] != "" {
		return gotest.Builder{}, Misfit(fmt.Sprintf("the probe does not fit package testing of %s", env.GOVERSION))
	}
	path, err := files.write(dir, testing, patched)
	builder.Flags = []string{"-overlay=" + path}
	return builder, err
}

func (o overlay) write(dir, testing, patched string) (path string, err error) {
	add := func(name string, text []byte) {
		o.Replace[filepath.Join(testing, name)] = filepath.Join(dir, name)
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	add("benchmark.go", []byte(patched))
	entries, _ := additions.ReadDir("_testing") // it is embedded
	for _, entry := range entries {
		text, _ := additions.ReadFile("_testing/" + entry.Name())
		add(entry.Name(), text)
	}
	table, _ := json.Marshal(o) // strings always marshal
	path = filepath.Join(dir, "overlay.json")
	return path, errors.Join(err, os.WriteFile(path, table, 0o666))
}
