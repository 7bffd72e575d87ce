// Package output decides where a command's answer goes, and in what format.
// It refuses a bad destination before any work is done.
package output

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// Standard is the path that stands for standard output, as "" does.
const Standard = "-"

// Destination is a command's --format and -o.
type Destination struct {
	Format string // "" to follow the path's extension
	Path   string
	// IsProfile says that its JSON keeps every sample.
	IsProfile bool
	// Screen is for the text format.
	Screen document.Screen
}

// FormatNames returns what Format may be.
func FormatNames() (names []string) {
	for _, format := range document.Formats() {
		names = append(names, format.Name)
	}
	return names
}

func (d Destination) format() (document.Format, error) {
	name, extension := d.Format, strings.ToLower(filepath.Ext(d.Path))
	for _, format := range document.Formats() {
		if name == "" && slices.Contains(format.Extensions, extension) {
			name = format.Name
		}
	}
	if name == "" {
		name = document.TextFormat
		if err := CheckText(d.Path); err != nil {
			return document.Format{},
				fmt.Errorf("%w, or choose --format from %s", err, strings.Join(FormatNames(), ", "))
		}
	}
	i := slices.Index(FormatNames(), name)
	if i < 0 {
		return document.Format{},
			fmt.Errorf("unknown format %q: choose from %s", name, strings.Join(FormatNames(), ", "))
	}
	return document.Formats()[i], nil
}

// Check refuses a bad format, and whatever the guard does of this file and the command's others.
func (d Destination) Check(guard Guard, others ...Target) error {
	format, err := d.format()
	if err != nil {
		return err
	}
	own := Target{Path: d.Path}
	if d.IsProfile && format.Name == "json" {
		own.Content = SavedProfile
	}
	return guard.Check(append(others, own)...)
}

// IsPlain reports whether the user will see the text, and so needs no copy of its warnings.
func (d Destination) IsPlain() bool {
	return d.Path == "" && (d.Format == "" || d.Format == document.TextFormat)
}

// Write writes the document to the path, or else to standard.
func (d Destination) Write(standard io.Writer, doc *document.Document) error {
	format, err := d.format()
	if err != nil {
		return err
	}
	if format.Name == document.TextFormat {
		format.Write = d.Screen.Write
	}
	return WriteTo(standard, d.Path, func(w io.Writer) error { return format.Write(doc, w) })
}
