package document

import (
	"bytes"
	"encoding/json"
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

// WriteJSON writes the data, indented.
func (d *Document) WriteJSON(w io.Writer) error {
	data, err := d.Data()
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(disarming{w})
	encoder.SetIndent("", "  ")
	return encoder.Encode(data)
}

// disarming takes a whole JSON value in one write. No line of that starts with a string's text, so only # matters.
type disarming struct{ io.Writer }

func (w disarming) Write(value []byte) (int, error) {
	text := value
	if bytes.Contains(value, []byte("##")) {
		text = []byte(disarmed(string(value)))
	}
	_, err := w.Writer.Write(text)
	return len(value), err
}
