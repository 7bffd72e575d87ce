package chart

import (
	"fmt"
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// SVG writes the figure as an svg element, which serves as a file too.
func (f *Figure) SVG(w io.Writer) error {
	t := newTheme()
	width, height := f.size(t)
	canvas := &svgCanvas{Canvas: vgsvg.New(width, height)}
	f.draw(canvas, t)
	var document strings.Builder
	if _, err := canvas.WriteTo(&document); err != nil {
		return err
	}
	_, element, _ := strings.Cut(canvas.withTextWidths(document.String()), "<svg")
	// Arial and Helvetica have Liberation's widths, so they need no squeezing.
	_, err := strings.NewReplacer(`"font-family:Liberation Sans;`,
		`"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`, "</svg>", linkElements(*t.links, height)+"</svg>").
		WriteString(w, "<svg"+element)
	return err
}

// svgCanvas remembers how wide each text was when it was placed.
type svgCanvas struct {
	*vgsvg.Canvas
	textWidths []vg.Length
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	shown := strings.Join(strings.Fields(text), " ") // SVG folds white space
	c.textWidths = append(c.textWidths, face.Width(shown))
	c.Canvas.FillString(face, at, text)
}

// withTextWidths holds each text to its width, so that in a browser with other fonts none is cut off or runs into another.
func (c *svgCanvas) withTextWidths(document string) string {
	pieces := strings.SplitAfter(document, "<text ")
	for i, width := range c.textWidths {
		pieces[i] += fmt.Sprintf(`textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, width)
	}
	return strings.Join(pieces, "")
}

// link is a mark that leads to an ID on the page.
type link struct {
	at       vg.Point
	radius   vg.Length
	to, name string
	// label is the zero value if the mark has none.
	label box
}

func linkElements(links []link, height vg.Length) string {
	const reach = 2 // beyond the mark
	var out strings.Builder
	for _, l := range links {
		fmt.Fprintf(&out, `<a href="#%s" fill="#fff" fill-opacity="0"><circle cx="%.1f" cy="%.1f" r="%.1f"/>`,
			html.EscapeString(l.to), l.at.X, height-l.at.Y, l.radius+reach)
		if l.label != (box{}) {
			size := l.label[2].Sub(l.label[0])
			fmt.Fprintf(&out, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>`, l.label[0].X, height-l.label[2].Y, size.X, size.Y)
		}
		fmt.Fprintf(&out, "<title>%s</title></a>\n", html.EscapeString(l.name))
	}
	return out.String()
}
