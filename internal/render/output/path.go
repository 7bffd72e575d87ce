package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/atomicfile"
	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// CheckText refuses to put plain text under an extension that promises another format.
func CheckText(path string) error {
	others := strings.Fields(
		".svg .png .jpg .jpeg .gif .webp .pdf .ps .eps .xml .xhtml .yaml .yml .toml .tsv .jsonl .ndjson " +
			".xls .xlsx .ods .doc .docx .rtf .tex .rst .adoc .sarif .parquet .pprof .prof .pb .gz .zip .zst .xz .bz2 .tar")
	for _, format := range document.Formats() {
		if format.Name != document.TextFormat {
			others = append(others, format.Extensions...)
		}
	}
	if extension := filepath.Ext(path); slices.Contains(others, strings.ToLower(extension)) {
		return fmt.Errorf("cannot write %s: this command has no %s format; name a .txt file", path, extension)
	}
	return nil
}

// IsStandard reports whether a path stands for standard output.
func IsStandard(path string) bool { return path == "" || path == Standard }

// WriteTo writes a file whole or not at all, or without a path writes to standard.
func WriteTo(standard io.Writer, path string, write func(io.Writer) error) error {
	if IsStandard(path) {
		return write(standard)
	}
	if !atomicfile.Replaces(path) {
		return atomicfile.Write(path, write)
	}
	// A signal would otherwise end the program with the temporary file still there.
	ctx, stop := interrupt.Context(context.Background())
	defer stop()
	return atomicfile.Write(path, func(w io.Writer) error { return write(interruptible{w, ctx.Done()}) })
}

type interruptible struct {
	io.Writer
	interrupted <-chan struct{}
}

func (w interruptible) Write(p []byte) (int, error) {
	select {
	case <-w.interrupted:
		return 0, errors.New("interrupted")
	default:
		return w.Writer.Write(p)
	}
}
