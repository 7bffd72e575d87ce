// Package modules copies public modules, for the programs that measure Ridgeline on other people's code.
package modules

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// ReadList reads rows of that many fields, parted by tabs. A line that starts with # is a comment.
func ReadList(path string, fields int) ([][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.Comment, reader.FieldsPerRecord = '\t', '#', fields
	return reader.ReadAll()
}

// Copy puts a module, named with its version, into a new folder.
// It also fetches what the tests of one package need, so that no run is timed beside a download.
func Copy(ctx context.Context, scratch *process.Scratch, module, top, folder string) error {
	var downloaded struct{ Dir string }
	found, err := scratch.Output(ctx, process.Command{Dir: scratch.Dir, Args: []string{"go", "mod", "download", "-json", module}})
	if err := errors.Join(err, json.Unmarshal([]byte(found), &downloaded)); err != nil {
		return err
	}
	if err := os.CopyFS(top, os.DirFS(downloaded.Dir)); err != nil {
		return err
	}
	_, err = scratch.Output(ctx, process.Command{Dir: filepath.Join(top, folder), Args: []string{"go", "test", "-mod=mod", "-vet=off", "-run=^$"}})
	return err
}
