// Package hook gets inside package testing, with no change to the user's code.
//
// [Prepare] patches copies of a few files of the user's own GOROOT, and has the go command lay those and the
// files in _testing and _runtime over it. A binary built so is as usual until its environment asks for more:
//
//   - with [RequestSteps] it reports each step of each benchmark, and waits for an [Order];
//   - with [RequestProfile] it profiles one benchmark, for as long as its timer runs;
//   - with [RequestSpans] it tells when that timer ran;
//   - with [Counting.Request] it runs one for valgrind;
//   - with [HeapSampling.Request] it samples the allocations of one;
//   - with [Traps.Request] it tells which of some functions it enters.
package hook

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

//go:embed _testing/* _runtime/*
var additions embed.FS

// Misfit is the error for a toolchain that the hook does not fit.
type Misfit string

func (m Misfit) Error() string { return string(m) }

// WhyNoProbe returns "" for a platform on which the hook can find quiet chunks.
func WhyNoProbe(env gotest.GoEnv) string {
	if env.GOOS == "windows" || env.GOARCH != "amd64" && env.GOARCH != "arm64" {
		return "quiet moments of a benchmark cannot be found on " + env.GOOS + "/" + env.GOARCH
	}
	return ""
}

// overlay is the go command's file of that name.
type overlay struct{ Replace map[string]string }

// Prepare writes the hook for a toolchain into a new folder, and returns how to build with it.
// It takes in the overlay at usersOverlay, unless that is "". Only a binary that will be paused needs its runtime patched,
// which has every package compiled anew.
func Prepare(env gotest.GoEnv, usersOverlay, dir string, pauses bool) (gotest.Builder, error) {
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
	patchers, texts := map[string]patcher{"testing/benchmark.go": patchBenchmarks}, additionsTo("testing")
	if pauses {
		maps.Copy(patchers, runtimePatchers())
		maps.Copy(texts, additionsTo("runtime"))
	}
	for name, patch := range patchers {
		path := filepath.Join(root, "src", name)
		source, err := os.ReadFile(path)
		patched, fits := patch(string(source))
		if err != nil || !fits || files.Replace[path] != "" {
			return gotest.Builder{}, Misfit(fmt.Sprintf("the probe does not fit %s of %s", name, env.GOVERSION))
		}
		texts[name] = patched
	}
	path, err := files.write(dir, filepath.Join(root, "src"), texts)
	builder.Flags = []string{"-overlay=" + path}
	return builder, err
}

// additionsTo returns the hook's own files of a package, by their paths in GOROOT/src.
func additionsTo(pkg string) map[string]string {
	texts := map[string]string{}
	entries, _ := additions.ReadDir("_" + pkg) // it is embedded
	for _, entry := range entries {
		name := pkg + "/" + entry.Name()
		text, _ := additions.ReadFile("_" + name)
		texts[name] = string(text)
	}
	return texts
}

func (o overlay) write(dir, src string, texts map[string]string) (path string, err error) {
	for name, text := range texts {
		copied := filepath.Join(dir, filepath.Base(name))
		o.Replace[filepath.Join(src, name)] = copied
		err = errors.Join(err, os.WriteFile(copied, []byte(text), 0o666))
	}
	table, _ := json.Marshal(o) // strings always marshal
	path = filepath.Join(dir, "overlay.json")
	return path, errors.Join(err, os.WriteFile(path, table, 0o666))
}
