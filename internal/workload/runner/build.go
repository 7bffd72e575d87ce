package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// Build is one package on one side: its binary, and what its runs have shown besides samples.
type Build struct {
	gotest.Package
	// Binary is the one that was linked last.
	Binary    gotest.Binary
	GoVersion string
	// Arch is its GOARCH.
	Arch string
	// Failures quotes each benchmark that failed or hung. The others are sampled all the same.
	Failures []error
	// Gaps holds those that were skipped, failed or gave no result.
	Gaps []benchtext.Gap

	dir     string // for its binaries and its temporary files
	builder gotest.Builder
	// misfit is why it has no hook, and noProbe why it can have no quiet figures.
	misfit, noProbe string
	hasTraps        bool
	// linkerFlags are the user's own, and shuffles says that the linker can add a layout to them.
	linkerFlags string
	shuffles    bool
	layout      int

	// unbuilt says that it has no binary, and broken that its binary fails outside any benchmark.
	unbuilt, broken bool
	// begins holds the name of each benchmark and parent that it starts. It is nil until a run has reached its end.
	begins map[string]bool
	// leftOut holds a pattern for each benchmark that must not run again.
	leftOut []string
	// failuresIn counts the failures in each function, excused or not.
	failuresIn map[string]int
	header     []string // the lines that testing prints first, and any Unit lines
	suite      suiteRuns
}

type preparedHook struct {
	builder gotest.Builder
	err     error
}

// Build links a package's first binary, with the hook if that fits.
func (r *Runner) Build(ctx context.Context, pkg gotest.Package) (*Build, error) {
	ctx, cancel := r.limitBuilding(ctx)
	defer cancel()
	env, err := pkg.GoEnv(ctx)
	if err != nil {
		return nil, err
	}
	b, err := r.Prepare(pkg, env)
	if err == nil {
		err = b.Link(ctx)
	}
	return b, err
}

// Prepare returns a build that has no binary yet.
func (r *Runner) Prepare(pkg gotest.Package, env gotest.GoEnv) (_ *Build, err error) {
	r.preparing.Lock()
	defer r.preparing.Unlock()
	r.builds++
	b := &Build{
		Package: pkg, GoVersion: env.GOVERSION, Arch: env.GOARCH, dir: filepath.Join(r.Tool.Scratch.Dir, fmt.Sprint("b", r.builds)),
		linkerFlags: env.BuildFlag("ldflags"), shuffles: true, noProbe: hook.WhyNoProbe(env), failuresIn: map[string]int{},
		hasTraps: r.HasSides && canPause && hook.CanTrap(env),
	}
	if err := os.MkdirAll(b.temporary(), 0o700); err != nil {
		return nil, err
	}
	if b.builder, err = r.hookFor(pkg, env, filepath.Join(b.dir, "hook")); err != nil {
		misfit, is := errors.AsType[hook.Misfit](err)
		if !is {
			return nil, err
		}
		b.misfit = string(misfit)
	}
	b.Binary.Under, b.Binary.Env = r.Flags.Exec, []string{
		"TMPDIR=" + b.temporary(), "TMP=" + b.temporary(),
		"PATH=" + filepath.Join(env.GOROOT, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"), // as under go test
	}
	return b, nil
}

func (r *Runner) hookFor(pkg gotest.Package, env gotest.GoEnv, dir string) (gotest.Builder, error) {
	prepared, found := r.hooks[env.GOROOT]
	if !found {
		overlay, err := pkg.Resolve(env.BuildFlag("overlay"))
		if err != nil {
			return gotest.Builder{}, err
		}
		prepared.builder, prepared.err = hook.Prepare(env, overlay, dir, r.HasSides && canPause)
		r.hooks[env.GOROOT] = prepared
	}
	return prepared.builder, prepared.err
}

func (b *Build) temporary() string { return filepath.Join(b.dir, "t") }

// Compile returns the archives that its binaries are linked from, by import path.
func (b *Build) Compile(ctx context.Context) (map[string]string, error) {
	return b.builder.Compile(ctx, b.Package)
}

// Link makes its first binary. It gives up the hook, and then the layouts, before it gives up a package that `go test` can build.
func (b *Build) Link(ctx context.Context) error {
	err := b.link(ctx, 0)
	if err != nil && b.misfit == "" && ctx.Err() == nil {
		b.builder, b.misfit = gotest.Builder{}, "its tests do not build with the probe under "+b.GoVersion
		err = b.link(ctx, 0)
	}
	if err != nil && ctx.Err() == nil {
		b.shuffles = false
		err = b.link(ctx, 0)
	}
	return err
}

func (b *Build) relink(ctx context.Context, layout int) error {
	if !b.shuffles {
		b.layout = layout
		return nil
	}
	earlier := b.Binary.Path
	if err := b.link(ctx, layout); err != nil {
		return err
	}
	_ = os.Remove(earlier) // the folder goes at the end in any case
	return nil
}

// link puts layout 0 in the linker's own order.
func (b *Build) link(ctx context.Context, layout int) error {
	var flags []string
	if b.shuffles {
		flags = []string{fmt.Sprintf("-ldflags=%s -s -w -randlayout=%d", b.linkerFlags, layout)}
	}
	linked, err := b.builder.Build(ctx, b.Package, filepath.Join(b.dir, fmt.Sprintf("%d.test.exe", layout)), flags...)
	if err == nil {
		b.Binary.Package, b.Binary.Path, b.layout = b.Package, linked.Path, layout
	}
	return err
}

// LinkWithSymbols links another binary of the same code, in the linker's own order.
func (b *Build) LinkWithSymbols(ctx context.Context, name, linkerFlags string) (gotest.Binary, error) {
	path := filepath.Join(b.dir, name+".test.exe")
	binary, err := b.builder.Build(ctx, b.Package, path, "-ldflags="+b.linkerFlags+" -s=0 "+linkerFlags)
	binary.Env = b.Binary.Env
	return binary, err
}

// IsHooked reports whether its binaries carry the hook.
func (b *Build) IsHooked() bool { return b.misfit == "" }

// Recompile is as in [gotest.Builder].
func (b *Build) Recompile(ctx context.Context, flag string, packages []string) error {
	return b.builder.Recompile(ctx, b.Package, flag, packages)
}
