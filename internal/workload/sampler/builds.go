package sampler

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// builds is a package's binaries. Round r runs layout r, where the time for linking allows.
type builds struct {
	stem    string // of their paths
	builder gotest.Builder
	hooked  bool
	// linkerFlags are the user's own, and shuffles says that the linker can add a layout to them.
	linkerFlags string
	shuffles    bool

	first, current gotest.Binary
	layout         int
	kept           []gotest.Binary // the first few, by layout
	linking        time.Duration
}

const (
	keptLayouts = 8
	// linkBudget is how long one package may spend on further layouts. Then it goes round the kept ones.
	linkBudget = 45 * time.Second
)

var linkerFlagsInGOFLAGS = regexp.MustCompile(`'--?ldflags=([^']*)'|"--?ldflags=([^"]*)"|--?ldflags=(\S*)`)

// buildFirst gives up the hook, and then the layouts, before it gives up a package that `go test` can build.
func (s *Subject) buildFirst(ctx context.Context, hooked gotest.Builder, env gotest.GoEnv) (err error) {
	if own := linkerFlagsInGOFLAGS.FindStringSubmatch(env.GOFLAGS); own != nil {
		s.linkerFlags = own[1] + own[2] + own[3]
	}
	s.builder, s.shuffles = hooked, true
	s.first, err = s.build(ctx, 0)
	if err != nil && s.hooked && ctx.Err() == nil {
		s.hooked = false
		s.builder, s.unhooked = gotest.Builder{}, "its tests do not build with the probe under "+env.GOVERSION
		s.first, err = s.build(ctx, 0)
	}
	if err != nil && ctx.Err() == nil {
		s.shuffles = false
		s.first, err = s.build(ctx, 0)
	}
	s.current, s.kept = s.first, []gotest.Binary{s.first}
	return err
}

// build links layout 0 in the linker's own order.
func (s *Subject) build(ctx context.Context, layout int) (gotest.Binary, error) {
	path := fmt.Sprintf("%s-%d.test.exe", s.stem, layout)
	if !s.shuffles {
		return s.builder.Build(ctx, s.Package, path)
	}
	return s.builder.Build(ctx, s.Package, path, fmt.Sprintf("-ldflags=%s -s -w -randlayout=%d", s.linkerFlags, layout))
}

// Link readies the binary of a round. Several subjects may link at once.
func (s *Subject) Link(ctx context.Context, round int) error {
	if round == s.layout || !s.shuffles {
		return nil
	}
	if s.layout >= keptLayouts && s.current.Path != s.kept[s.layout%len(s.kept)].Path {
		_ = os.Remove(s.current.Path) // the folder goes at the end in any case
	}
	s.layout = round
	if round < len(s.kept) || s.linking > linkBudget && len(s.kept) == keptLayouts {
		s.current = s.kept[round%keptLayouts]
		return nil
	}
	start := time.Now()
	binary, err := s.build(ctx, round)
	if err != nil {
		return err
	}
	s.current, s.linking = binary, s.linking+time.Since(start)
	if len(s.kept) < keptLayouts {
		s.kept = append(s.kept, binary)
	}
	return nil
}

// Binary returns the path of the first.
func (s *Subject) Binary() string { return s.first.Path }

// Build links another binary of the same code, in the linker's own order and with its symbols.
func (s *Subject) Build(ctx context.Context, name, linkerFlags string) (binary gotest.Binary, hooked bool, err error) {
	path := s.stem + "-" + name + ".test.exe"
	binary, err = s.builder.Build(ctx, s.Package, path, "-ldflags="+s.linkerFlags+" -s=0 "+linkerFlags)
	return binary, s.hooked, err
}

// Recompile is as in [gotest.Builder].
func (s *Subject) Recompile(ctx context.Context, flag string, packages []string,
	read func(dir string, output io.Reader) error) error {
	return s.builder.Recompile(ctx, s.Package, flag, packages, read)
}
