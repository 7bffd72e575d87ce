package output

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// CheckChart refuses a path that names no format of Chart's. "" is no chart.
func CheckChart(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); path != "" && extension != ".svg" && extension != ".png" {
		return fmt.Errorf("the chart %q must end in .svg or .png", path)
	}
	return nil
}

// Chart writes a document's first figure as the path's extension says. For "" it does nothing.
func Chart(path string, doc *document.Document) error {
	if path == "" {
		return nil
	}
	return writeFigure(path, doc.Sections()[0].Views[0].Figure)
}

// Charts writes each of a document's figures into dir, as SVG and PNG. For "" it does nothing.
func Charts(dir string, doc *document.Document, guard Guard) error {
	if dir == "" {
		return nil
	}
	sections := doc.Sections()
	if len(sections) == 0 {
		return errors.New("there are no charts to draw: the input has no results of the suite")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	figures := map[string]*chart.Figure{}
	var targets []Target
	for _, section := range sections {
		for _, view := range section.Views {
			stem := filepath.Join(dir, strings.Join(append([]string{section.ID}, view.Choices...), "-"))
			for _, path := range []string{stem + ".svg", stem + ".png"} {
				figures[path], targets = view.Figure, append(targets, Target{Path: path})
			}
		}
	}
	if err := guard.Check(targets...); err != nil {
		return err
	}
	for _, t := range targets {
		if err := writeFigure(t.Path, figures[t.Path]); err != nil {
			return err
		}
	}
	return nil
}

func writeFigure(path string, figure *chart.Figure) error {
	if strings.EqualFold(filepath.Ext(path), ".png") {
		return WriteTo(nil, path, figure.PNG)
	}
	return WriteTo(nil, path, figure.SVG)
}
