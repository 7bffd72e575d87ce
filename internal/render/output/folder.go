package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/host/atomicfile"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

const stamp = "20060102-150405"

// MakeFolder returns dir, or a new folder named for the time, once it is known to be writable.
func MakeFolder(dir string) (string, error) {
	if dir == "" {
		dir = makeNew("ridgeline-" + time.Now().Format(stamp))
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	return dir, atomicfile.Probe(dir)
}

// makeNew makes a folder that was not there, with a number after its name if need be.
func makeNew(stem string) string {
	dir := stem
	for n := 2; errors.Is(os.Mkdir(dir, 0o777), fs.ErrExist); n++ {
		dir = fmt.Sprintf("%s-%d", stem, n)
	}
	return dir
}

// File is one of a set that belong together.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// Text returns a file with those contents.
func Text(name string, text []byte) File {
	return File{name, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}}
}

// RunFiles returns what a run of the suite leaves.
func RunFiles(text []byte, doc *document.Document) []File {
	return []File{Text("bench.txt", text), {"profile.json", doc.WriteJSON}, {"report.html", doc.WriteHTML}}
}

// CommitFiles returns what the measuring of two commits leaves. Each pair has the base first.
func CommitFiles(all, surveys [2][]byte, pprofs [2]func(io.Writer) error) (files []File) {
	for which, side := range []string{"base", "head"} {
		survey, pprof := Text(side+"-survey.txt", surveys[which]), File{Name: side + ".pprof", Write: pprofs[which]}
		if surveys[which] == nil { // an earlier run's must not pass for this one's
			survey.Write, pprof.Write = nil, nil
		}
		files = append(files, Text(side+".txt", all[which]), survey, pprof)
	}
	return files
}

// CommitPaths returns where those go in dir. For "" it returns none.
func CommitPaths(dir string) (paths []string) {
	for _, file := range CommitFiles([2][]byte{}, [2][]byte{}, [2]func(io.Writer) error{}) {
		if dir != "" {
			paths = append(paths, filepath.Join(dir, file.Name))
		}
	}
	return paths
}

// ClearCommitFiles moves an earlier run's out of the way in dir, unless that is "". They must not pass for this one's if it fails.
func ClearCommitFiles(dir string) (message string, err error) {
	if dir == "" {
		return "", nil
	}
	defer lock(dir)()
	earlier, err := moveAside(dir, CommitFiles([2][]byte{}, [2][]byte{}, [2]func(io.Writer) error{}))
	if earlier != "" {
		message = earlierAreIn + earlier
	}
	return message, err
}

const earlierAreIn = "The earlier results are now in "

// Save writes the files into dir, after moving any of the same names to a
// folder under dir/earlier. A file that has no Write is only moved. It returns what to tell the user.
func Save(dir string, files []File) (message string, err error) {
	defer lock(dir)()
	earlier, err := moveAside(dir, files)
	if err != nil {
		// The new results are worth keeping too.
		dir, earlier = makeNew(filepath.Join(dir, "new-"+time.Now().Format(stamp))), ""
		err = fmt.Errorf("%w; the new ones are in %s", err, dir)
	}
	var names []string
	for _, file := range files {
		if file.Write != nil {
			names = append(names, file.Name)
			err = errors.Join(err, atomicfile.Write(filepath.Join(dir, file.Name), file.Write))
		}
	}
	last := len(names) - 1
	message = fmt.Sprintf("Wrote %s and %s in %s", strings.Join(names[:last], ", "), names[last], dir)
	if earlier != "" {
		message += "\n" + earlierAreIn + earlier
	}
	return message, err
}

func moveAside(dir string, files []File) (earlier string, err error) {
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		if earlier == "" {
			if err := os.MkdirAll(filepath.Join(dir, "earlier"), 0o777); err != nil {
				return "", fmt.Errorf("cannot keep the earlier results: %w", err)
			}
			earlier = makeNew(filepath.Join(dir, "earlier", info.ModTime().Format(stamp)))
		}
		if err := os.Rename(path, filepath.Join(earlier, file.Name)); err != nil {
			return "", fmt.Errorf("cannot keep the earlier results: %w", err)
		}
	}
	return earlier, nil
}

// lock has those who save into one folder take turns. Making a folder is atomic on
// network file systems too. A lock that is held for long was left by a killed process.
func lock(dir string) (unlock func()) {
	const patience, pause = 20 * time.Second, 20 * time.Millisecond
	path := filepath.Join(dir, ".ridgeline-lock")
	for start := time.Now(); errors.Is(os.Mkdir(path, 0o777), fs.ErrExist) && time.Since(start) < patience; {
		time.Sleep(pause)
	}
	return func() { _ = os.Remove(path) }
}
