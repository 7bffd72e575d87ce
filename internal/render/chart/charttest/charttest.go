// Package charttest checks figures by what they draw.
package charttest

import (
	"math"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/ridgeline-go/ridgeline/internal/render/chart"
)

// inkCanvas marks the square points that each text covers.
type inkCanvas struct {
	recorder.Canvas
	t      *testing.T
	figure *chart.Figure
	angles []float64 // a stack, since texts are only ever rotated about the origin
	owner  map[[2]int]int
	texts  []string
}

func (c *inkCanvas) Push()                { c.angles = append(c.angles, c.angles[len(c.angles)-1]) }
func (c *inkCanvas) Pop()                 { c.angles = c.angles[:len(c.angles)-1] }
func (c *inkCanvas) Rotate(angle float64) { c.angles[len(c.angles)-1] += angle }

func (c *inkCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.texts = append(c.texts, text)
	sin, cos := math.Sincos(c.angles[len(c.angles)-1])
	width, height := c.figure.Size()
	for dx := 0.5; dx < float64(face.Width(text)); dx++ {
		for dy := -0.1 * float64(face.Font.Size); dy < 0.7*float64(face.Font.Size); dy++ {
			x, y := float64(at.X)+dx, float64(at.Y)+dy
			x, y = x*cos-y*sin, x*sin+y*cos
			cell := [2]int{int(x), int(y)}
			if other := c.owner[cell]; other != 0 && other != len(c.texts) {
				c.t.Errorf("%s: %q collides with %q", c.figure.Title, text, c.texts[other-1])
				return
			}
			if !(x >= 0 && y >= 0 && x <= float64(width) && y <= float64(height)) {
				c.t.Errorf("%s: %q leaves the figure", c.figure.Title, text)
				return
			}
			c.owner[cell] = len(c.texts)
		}
	}
}

// CheckLabels fails the test if any text touches another or leaves the figure. It returns the texts.
func CheckLabels(t *testing.T, figure *chart.Figure) []string {
	t.Helper()
	canvas := &inkCanvas{t: t, figure: figure, angles: []float64{0}, owner: map[[2]int]int{}}
	figure.Draw(canvas)
	return canvas.texts
}
