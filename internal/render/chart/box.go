package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// box is a rectangle at any angle, as its corners in order.
type box [4]vg.Point

// boxAround returns the box that runs for length from start, along the unit vector direction.
func boxAround(start, direction vg.Point, length, thickness vg.Length) box {
	end, side := start.Add(direction.Scale(length)), normal(direction).Scale(thickness/2)
	return box{start.Sub(side), end.Sub(side), end.Add(side), start.Add(side)}
}

func normal(v vg.Point) vg.Point { return vg.Point{X: -v.Y, Y: v.X} }

// heading returns the unit vector and the distance from one point to another.
func heading(from, to vg.Point) (vg.Point, vg.Length) {
	d := to.Sub(from)
	length := vg.Length(math.Hypot(float64(d.X), float64(d.Y)))
	if length == 0 {
		return vg.Point{X: 1}, 0
	}
	return d.Scale(1 / length), length
}

// overlaps looks for an edge along which the two boxes' shadows lie apart.
func (b box) overlaps(other box) bool {
	shadow := func(of box, axis vg.Point) (low, high vg.Length) {
		along := []vg.Length{of[0].Dot(axis), of[1].Dot(axis), of[2].Dot(axis), of[3].Dot(axis)}
		return slices.Min(along), slices.Max(along)
	}
	for _, axis := range []vg.Point{b[1].Sub(b[0]), b[3].Sub(b[0]), other[1].Sub(other[0]), other[3].Sub(other[0])} {
		low, high := shadow(b, axis)
		if otherLow, otherHigh := shadow(other, axis); high < otherLow || otherHigh < low {
			return false
		}
	}
	return true
}

func (b box) inside(r vg.Rectangle) bool {
	return !slices.ContainsFunc(b[:],
		func(p vg.Point) bool { return p.X < r.Min.X || p.X > r.Max.X || p.Y < r.Min.Y || p.Y > r.Max.Y })
}
