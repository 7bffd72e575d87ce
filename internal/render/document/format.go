package document

import (
	"io"
)

// Format is a way to write any document.
type Format struct {
	Name       string
	Extensions []string
	Write      func(*Document, io.Writer) error
}

// Formats returns them all, by name.
func Formats() []Format {
	return []Format{
		{"csv", []string{".csv"}, (*Document).WriteCSV},
		{"html", []string{".html", ".htm"}, (*Document).WriteHTML},
		{"json", []string{".json"}, (*Document).WriteJSON},
		{"markdown", []string{".md", ".markdown"}, (*Document).WriteMarkdown},
		{TextFormat, []string{".txt"}, (*Document).WriteText},
	}
}

// TextFormat names the default, which is for a terminal.
const TextFormat = "text"
