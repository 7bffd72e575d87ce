package profile

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func TestNoCaseBeatsTheReadRoof(t *testing.T) {
	p := &Profile{byName: map[record.Name]*Case{}}
	p.Options.FastestRead = true
	for text, rate := range map[string]float64{
		"Compute/dtype=float64/policy=single":           50,
		"Memory/level=L3/policy=single/mode=read":       57,
		"Access/level=L3/policy=single/pattern=streams": 78,
		"Access/level=L3/policy=single/pattern=random":  90, // of a smaller working set
		"Access/level=L2/policy=single/pattern=unit":    99,
		"Scaling/level=L3/workers=1":                    76,
		"Scaling/level=L3/workers=2":                    150,
		"Memory/level=L3/policy=physical/mode=read":     140,
	} {
		name, _ := record.ParseName(text)
		p.byName[name] = NewCase(name, nil, Series{Main: []float64{rate}})
		p.Cases = append(p.Cases, p.byName[name])
	}
	roof, _ := p.Roof(roofline.Float64, roofline.Single, roofline.L3)
	if one, all := p.Bandwidth(roofline.L3, &Writes{}, 1), p.Bandwidth(roofline.L3, &Writes{}, 2); roof.Bandwidth != 78 || one != 78 || all != 150 {
		t.Errorf("the roof is %v, one core has %v and two have %v", roof.Bandwidth, one, all)
	}
}
