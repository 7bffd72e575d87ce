// Package hook puts the quiet probe inside package testing, with no change to the user's code.
//
// [Prepare] patches a copy of the user's own benchmark.go, and has the go command lay that and the
// files in _testing over their GOROOT. A binary built so is as usual until its
// environment has [Request]'s variable. Then it cuts each benchmark into chunks, and writes
// them to a file that [Read] turns into a [Series] for each. With [RequestProfile]'s
// variable it profiles one benchmark instead, for as long as its timer runs.
package hook

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

//go:embed _testing/*
var additions embed.FS

// patch is a line of testing's benchmark.go, and what takes its place. %s stands for the line.
type patch struct {
	line, with string
	times      int
}

func patches() []patch {
	return []patch{
		{"runtime.GC()", "if !rl.cutting { %s }", 1},
		{"runtime.ReadMemStats(&memStats)", "if !rl.cutting && !rlProfile.on { %s }", 3},
		{"b.start = highPrecisionTimeNow()", "rlStarting(b); %s", 2},
		{"b.duration += highPrecisionTimeSince(b.start)", "%s; rlProfileStopping(b)", 1},
		{"b.duration = 0", "%s; rlProfileResetting(b)", 1},
		{"b.benchFunc(b)", "rlCall(b) // %s", 1},
		{"func (b *B) launch() {", "%s rlLaunching(b);", 1},
		{"b.result = BenchmarkResult{b.N, b.duration, b.bytes, b.netAllocs, b.netBytes, b.extra}", "%s; rlLaunched(b)", 1},
		{"more = b.stopOrScaleBLoop()", "more = rlNextChunk(b) // %s", 1},
		{"func (b *B) RunParallel(body func(*PB)) {", "%s rl.parallel = b;", 1},
	}
}

// apply keeps every line's number, so that a panic's stack reads as usual.
func apply(source string) (patched string, fits bool) {
	lines := strings.Split(source, "\n")
	for _, p := range patches() {
		times := 0
		for i, line := range lines {
			if strings.TrimSpace(line) == p.line {
				lines[i], times = fmt.Sprintf(p.with, p.line), times+1
			}
		}
		if times != p.times {
			return "", false
		}
	}
	return strings.Join(lines, "\n"), true
}

// Misfit is the error for a toolchain or a platform that the hook does not fit.
type Misfit string

func (m Misfit) Error() string { return string(m) }

// WhyNoProbe returns "" for a platform on which the hook can find quiet chunks. On any other it can only profile.
func WhyNoProbe(env gotest.GoEnv) string {
	if env.GOOS == "windows" || env.GOARCH != "amd64" && env.GOARCH != "arm64" {
		return "there is no probe for " + env.GOOS + "/" + env.GOARCH
	}
	return ""
}

// Prepare writes the hook for a package's toolchain into a new folder, and returns how to build with it.
func Prepare(ctx context.Context, pkg gotest.Package, dir string) (gotest.Builder, error) {
	env, err := pkg.GoEnv(ctx)
	switch {
	case err != nil:
		return gotest.Builder{}, err
	case strings.Contains(env.GOFLAGS, "-overlay"):
		return gotest.Builder{}, Misfit("GOFLAGS has an -overlay, and the probe needs its own")
	}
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
	testing := filepath.Join(root, "src", "testing")
	source, err := os.ReadFile(filepath.Join(testing, "benchmark.go"))
	patched, fits := apply(string(source))
	if err != nil || !fits {
		return gotest.Builder{}, Misfit("the probe does not fit package testing of " + env.GOVERSION)
	}
	overlay, err := writeOverlay(dir, testing, patched)
	builder.Flags = []string{"-overlay=" + overlay}
	return builder, err
}

func writeOverlay(dir, testing, patched string) (path string, err error) {
	replace := map[string]string{}
	add := func(name string, text []byte) {
		replace[filepath.Join(testing, name)] = filepath.Join(dir, name)
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	add("benchmark.go", []byte(patched))
	entries, _ := additions.ReadDir("_testing") // it is embedded
	for _, entry := range entries {
		text, _ := additions.ReadFile("_testing/" + entry.Name())
		add(entry.Name(), text)
	}
	table, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // strings always marshal
	path = filepath.Join(dir, "overlay.json")
	return path, errors.Join(err, os.WriteFile(path, table, 0o666))
}

// Request returns the environment in which a hooked binary writes its chunks to path.
// A benchmark that is in iterations, by its full name without -N, has that b.N in its usual run.
// With a fullWidth, a sample goes on for a while if it has too few quiet chunks. The layout moves its stack.
func Request(path string, iterations map[string]int, fullWidth float64, layout int) (env []string, err error) {
	return []string{"RIDGELINE_CHUNKS=" + path}, writePlan(path, iterations, fullWidth, layout)
}

// writePlan also empties the file at path.
func writePlan(path string, iterations map[string]int, fullWidth float64, layout int) error {
	plan := fmt.Appendln(nil, fullWidth, layout)
	for name, n := range iterations {
		plan = fmt.Appendln(plan, name, n)
	}
	return errors.Join(os.WriteFile(path, nil, 0o666), os.WriteFile(path+".plan", plan, 0o666))
}
