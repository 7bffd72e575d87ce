package collect

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/source"
)

// sourceFiles reads each file once. It gives nil for one that is not at hand, or may not be what ran.
type sourceFiles func(path string) *source.File

func sourcesWhere(isAsBuilt func(path string, file *source.File) bool) sourceFiles {
	read := map[string]*source.File{}
	return func(path string) *source.File {
		file, known := read[path]
		if !known {
			if file = source.Read(path); file != nil && !isAsBuilt(path, file) {
				file = nil
			}
			read[path] = file
		}
		return file
	}
}

// sourcesBuiltAt leaves out a file that has been saved since. One with a date in the future has a wrong date.
func sourcesBuiltAt(built time.Time) sourceFiles {
	return sourcesWhere(func(_ string, file *source.File) bool {
		return !file.Modified.After(built) || file.Modified.After(time.Now())
	})
}

// addSource completes the functions that have time or allocate, as far as their lines are known to have run.
// It comes after the steps that find lines.
func (r *recorder) addSource() {
	busy := map[string]bool{}
	for stack := range r.Stacks {
		if frame, found := r.innermostOwn(stack); found {
			busy[frame.Function] = true
		}
	}
	for _, frame := range slices.Clone(r.Program.Frames) {
		if frame.Text == "" || !busy[frame.Function] {
			continue
		}
		for _, line := range r.sources(frame.Path).RanWith(frame.Line, frame.Function) {
			r.addFrame(evidence.Frame{Function: frame.Function, Line: line, Own: true}, frame.Path)
		}
	}
	r.addDigests()
}

func (r *recorder) addDigests() {
	digests, dirs := map[string]string{}, map[string]bool{}
	for _, frame := range r.Program.Frames {
		if frame.Text == "" {
			continue
		}
		if digest := r.sources(frame.Path).Digest(frame.Line); digest != "" {
			digests[frame.Function], dirs[filepath.Dir(frame.Path)] = cmp.Or(digests[frame.Function], digest), true
		}
	}
	var declared []string
	for dir := range dirs {
		entries, _ := os.ReadDir(dir) // a function that is not found counts as new
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".go") {
				continue
			}
			if file := r.sources(filepath.Join(dir, entry.Name())); file != nil {
				declared = append(declared, file.Digests()...)
			}
		}
	}
	if len(digests) > 0 {
		r.Program.Digests, r.Program.Declared = digests, slices.Compact(slices.Sorted(slices.Values(declared)))
	}
}

func (r *recorder) innermostOwn(stack evidence.Stack) (frame evidence.Frame, found bool) {
	for _, place := range stack {
		for _, id := range r.Program.Places[place].Frames {
			if frame = r.Program.Frames[id]; frame.Own {
				return frame, true
			}
		}
	}
	return evidence.Frame{}, false
}
