package survey

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// callgrind aborts when Go's handler returns from a signal, and a benchmark that starts
// a process gets SIGCHLD. Go only ignores that one, so a file added to the test binary takes the handler off.
const (
	countingVariable = "RIDGELINE_COUNTING"
	dropHandler      = `package %s_test

import (
	"syscall"
	"unsafe"
)

func init() {
	if _, counting := syscall.Getenv("` + countingVariable + `"); counting {
		var byDefault [4]uint64
		syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGCHLD), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	}
}
`
)

// allowChildren returns the build flags that add that file. It returns none for
// a package in the module cache, beneath which the go command refuses overlays.
func allowChildren(ctx context.Context, tool gotest.Tool, pkg gotest.Package) (flags []string, err error) {
	env, err := pkg.GoEnv(ctx)
	if err != nil || env.InModuleCache(pkg.Dir) {
		return nil, err
	}
	source, overlay := filepath.Join(tool.Scratch.Dir, "children.go"), filepath.Join(tool.Scratch.Dir, "overlay.json")
	table, err := json.Marshal(map[string]map[string]string{
		"Replace": {filepath.Join(pkg.Dir, "0_ridgeline_test.go"): source},
	})
	return []string{"-overlay=" + overlay}, errors.Join(err,
		os.WriteFile(source, fmt.Appendf(nil, dropHandler, pkg.Name), 0o666), os.WriteFile(overlay, table, 0o666))
}

// noteChildren says so if the timed code starts a process.
func (f *findings) noteChildren() {
	for entry := range f.functions {
		if name, _ := f.program.function(entry); name == "syscall.forkExec" {
			f.notef("It starts other processes, whose time is in its figure and whose work is not counted.")
		}
	}
}
