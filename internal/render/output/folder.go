package output

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/host/atomicfile"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// MakeFolder returns dir, or a new folder named for the time, once it is known to be writable.
func MakeFolder(dir string) (string, error) {
	if dir == "" {
		stem := time.Now().Format("ridgeline-20060102-150405")
		dir = stem
		for n := 2; errors.Is(os.Mkdir(dir, 0o777), os.ErrExist); n++ {
			dir = fmt.Sprintf("%s-%d", stem, n)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	return dir, atomicfile.Probe(dir)
}

// SaveRun writes a run's bench.txt, profile.json and report.html into dir.
func SaveRun(dir string, text []byte, doc *document.Document) error {
	return errors.Join(
		atomicfile.Bytes(filepath.Join(dir, "bench.txt"), text),
		atomicfile.Write(filepath.Join(dir, "profile.json"), doc.WriteJSON),
		atomicfile.Write(filepath.Join(dir, "report.html"), doc.WriteHTML),
	)
}
