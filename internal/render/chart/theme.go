// Package chart draws figures in one theme on gonum/plot, and keeps their
// labels from colliding. It knows nothing of benchmarks.
package chart

import (
	"image/color"
	"strings"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Color is 0xRRGGBB.
type Color uint32

// The hues are Okabe and Ito's, which readers with any common colour blindness can tell apart.
const (
	Blue      Color = 0x0072B2
	Green     Color = 0x009E73
	Orange    Color = 0xE69F00
	Vermilion Color = 0xD55E00
	Purple    Color = 0xCC79A7
	Sky       Color = 0x56B4E9
	Yellow    Color = 0xF0E442

	Ink   Color = 0x1F2933
	Muted Color = 0x66727F
	Pale  Color = 0xCBD2D9
	grid  Color = 0xE4E7EB
	paper Color = 0xFFFFFF
)

// Hue returns the colour of series i.
func Hue(i int) Color {
	hues := []Color{Blue, Green, Orange, Vermilion, Purple, Sky, Ink, Muted}
	return hues[i%len(hues)]
}

// RGBA implements color.Color.
func (c Color) RGBA() (r, g, b, a uint32) { return c.faded(1).RGBA() }

func (c Color) faded(opacity float64) color.NRGBA {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: uint8(255 * opacity)}
}

// forText darkens the light hues, which are too faint for small letters.
func (c Color) forText() Color {
	darker := map[Color]Color{Orange: 0x9A6700, Green: 0x007A59, Sky: 0x2680B3, Purple: 0xA24D7C, Vermilion: 0xB84F00}
	if d, found := darker[c]; found {
		return d
	}
	return c
}

const (
	figureWidth vg.Length = 600
	margin      vg.Length = 12
	titleSize   vg.Length = 14
	bodySize    vg.Length = 11
	smallSize   vg.Length = 10
	lineHeight  vg.Length = 14
)

// theme carries its own font, and leaves gonum's global defaults alone.
type theme struct {
	handler text.Handler
	// links gathers the marks that lead somewhere.
	links *[]link
}

func newTheme() theme {
	face, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err) // the font is part of the program
	}
	return theme{text.Plain{Fonts: font.NewCache(font.Collection{{Font: sans(0), Face: face}})}, new([]link)}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// capitalsCentred centres digits and capitals; draw.YCenter sets them too low.
const capitalsCentred text.YAlignment = -0.41

// style is left-aligned and vertically centred.
func (t theme) style(size vg.Length, c Color) text.Style {
	return text.Style{
		Color: c.forText(), Font: sans(size),
		YAlign: capitalsCentred, Handler: t.handler,
	}
}

func stroke(c color.Color, width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: width}
}

// fit cuts the middle out of a label that is wider than width.
func fit(style text.Style, label string, width vg.Length) string {
	runes := []rune(label)
	for keep := min(len(runes), 200) / 2; keep > 0 && (len(label) > 800 || style.Width(label) > width); keep-- {
		label = string(runes[:keep-1]) + "…" + string(runes[len(runes)-keep:])
	}
	return label
}

// fold breaks a sentence into lines no wider than width.
func fold(style text.Style, sentence string, width vg.Length) (lines []string) {
	for word := range strings.FieldsSeq(sentence) {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, fit(style, word, width))
		}
	}
	return lines
}
