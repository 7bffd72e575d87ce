package tensor_test

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func TestFormatsHaveTheirScales(t *testing.T) {
	for name, want := range map[string]tensor.Format{
		"tf32": {DType: tensor.TF32, Bits: 32}, "BF16": {DType: roofline.BFloat16, Bits: 16}, "float8_e4m3fn": {DType: tensor.Float8, Bits: 8}, "Float8E5M2": {DType: tensor.Float8, Bits: 8},
		"int4": {DType: tensor.Int4, Bits: 4}, "int4/128": {DType: tensor.Int4, Bits: 4.125}, "int4/32/float32+int4": {DType: tensor.Int4, Bits: 5.125},
		"q4_0": {DType: tensor.Int4, Bits: 4.5}, "q4_1": {DType: tensor.Int4, Bits: 5}, "q8_0": {DType: roofline.Int8, Bits: 8.5}, "mxfp4": {DType: tensor.Float4, Bits: 4.25}, "nvfp4": {DType: tensor.Float4, Bits: 4.5},
	} {
		if got, err := tensor.ParseFormat(name); got != want || err != nil {
			t.Errorf("%s is %v, %v; want %v", name, got, err, want)
		}
	}
	for name, want := range map[string]string{"int3": "unknown", "float80": "unknown", "int4/0": "block", "int4/x": "block", "int4/32/big": "scale"} {
		if _, err := tensor.ParseFormat(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", name, err, want)
		}
	}
}

func FuzzParseFormat(f *testing.F) {
	f.Add("int4/32/float16+int4")
	f.Fuzz(func(t *testing.T, text string) {
		if format, err := tensor.ParseFormat(text); err == nil && !(format.Bits >= 2 && format.DType != "") {
			t.Errorf("%q is %v", text, format)
		}
	})
}

func twoLevels() tensor.Device {
	rate := func(bandwidth float64) func(float64) float64 { return func(float64) float64 { return bandwidth } }
	return tensor.Device{
		Peaks: []tensor.Peak{
			{DType: roofline.Float32, Rate: 100, Unit: tensor.AnyUnit},
			{DType: roofline.Int8, Rate: 400, Unit: tensor.AnyUnit},
			{DType: roofline.Int8, Rate: 4000, Unit: tensor.MatrixUnit},
		},
		Links: []tensor.Link{{Name: "cache", Bandwidth: rate(100)}, {Name: "RAM", Nearer: 1000, Bandwidth: rate(10)}},
	}
}

func TestATensorIsChargedToTheLevelThatItFitsIn(t *testing.T) {
	for _, c := range []struct {
		operand    tensor.Operand
		allWeights float64
		link       string
		time       float64
	}{
		{tensor.Operand{Bytes: 800}, 1e6, "cache", 8},
		{tensor.Operand{Bytes: 4000}, 0, "RAM", 300}, // the cache keeps a quarter
		{tensor.Operand{Bytes: 800, IsWeight: true}, 800, "cache", 8},
		{tensor.Operand{Bytes: 800, IsWeight: true}, 1e5, "RAM", 79.2},
	} {
		limits := twoLevels().Limits(tensor.Work{Operands: []tensor.Operand{c.operand}}, c.allWeights)
		if limits.Tightest().Link != c.link || math.Abs(limits.Time()-c.time) > 1e-9 || !limits.IsMemoryBound() {
			t.Errorf("%+v among %g: %+v, want %g s at %s", c.operand, c.allWeights, limits, c.time, c.link)
		}
	}
}

func TestWorkIsHeldToThePeakThatCanDoIt(t *testing.T) {
	for _, c := range []struct {
		work tensor.Work
		rate float64
	}{
		{tensor.Contraction(roofline.Int8, 1, 1), 4000},
		{tensor.Elementwise(roofline.Int8, 1, 1), 400},
		{tensor.Contraction(tensor.Int4, 1, 1), 4000},
		{tensor.Contraction(roofline.BFloat16, 1, 1), 100},
		{tensor.Contraction(roofline.Float64, 1, 1), 0},
		{tensor.Contraction(roofline.Int64, 1, 1), 0},
	} {
		if got := twoLevels().Limits(c.work, 0).Peak.Rate; got != c.rate {
			t.Errorf("%+v is held to %g, want %g", c.work, got, c.rate)
		}
	}
}

func TestTilesAreTheLargestThatFit(t *testing.T) {
	testenv.FewChecks(t)
	host := synthetic.Analyse(t, synthetic.Text(t, synthetic.Server(4), measure.Options{}, 1)).Profile
	format, _ := tensor.Plain("float32")
	testenv.Check(t, func(t *rapid.T) {
		side := func(name string) float64 { return float64(rapid.IntRange(1, 20000).Draw(t, name)) }
		m := tensor.Matmul{M: side("m"), N: side("n"), K: side("k"), A: format, B: format, C: format}
		tiles, intensity := tensor.CoresFor(host, rapid.IntRange(1, 4).Draw(t, "cores")).Tiles(m), 0.0
		if len(tiles) == 0 {
			t.Fatal("there are no tiles")
		}
		for _, tile := range tiles {
			b := tile.Block
			bytes := func(more float64) float64 {
				rows, columns, depth := min(m.M, b.M+more), min(m.N, b.N+more), min(m.K, b.K+more)
				return 4 * (rows*depth + depth*columns + rows*columns)
			}
			crossing := 4 * (m.M*m.K*math.Ceil(m.N/b.N) + m.K*m.N*math.Ceil(m.M/b.M) + m.M*m.N)
			if bytes(0) > tile.Capacity || b != m && bytes(16) <= tile.Capacity || tile.Intensity < intensity ||
				math.Abs(tile.Intensity*crossing/(2*m.M*m.N*m.K)-1) > 1e-9 {
				t.Fatalf("%+v", tile)
			}
			intensity = tile.Intensity
		}
	})
}
