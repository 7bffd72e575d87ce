package report_test

import (
	"fmt"
	"log"
	"math"
	"os"
	"testing"

	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func savedProfile() *report.Profile {
	file, err := os.Open("testdata/v1-deep/profile.json")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	p, err := report.Read(file)
	if err != nil {
		panic(err)
	}
	return p
}

func ExampleProfile_UsableCache() {
	p := savedProfile() // as report.Read gives it
	if bytes, known := p.UsableCache(roofline.L2); known {
		fmt.Printf("Keep a block under %d KiB.\n", bytes/2>>10)
	}
	// Output: Keep a block under 165 KiB.
}

func ExampleProfile_SaturatingWorkers() {
	p := savedProfile() // as report.Read gives it
	if workers, known := p.SaturatingWorkers(); known {
		fmt.Printf("Scan with %d goroutines.\n", workers)
	}
	// Output: Scan with 2 goroutines.
}

func ExampleProfile_Roof() {
	p := savedProfile() // as report.Read gives it
	// A float32 dot product does 2 operations for every 8 bytes.
	if gops, known := p.Roof(roofline.Float32, roofline.Single, roofline.RAM, 2.0/8); known {
		fmt.Printf("At most %.1f GOP/s.\n", gops)
	}
	// Output: At most 4.2 GOP/s.
}

func TestAProfileWithoutTheDataSaysSo(t *testing.T) {
	var empty report.Profile
	_, cache := empty.UsableCache(roofline.L2)
	_, workers := empty.SaturatingWorkers()
	_, roof := empty.Roof(roofline.Float32, roofline.Single, roofline.RAM, 1)
	_, ram := savedProfile().UsableCache(roofline.RAM)
	_, nan := savedProfile().Roof(roofline.Float32, roofline.Single, roofline.RAM, math.NaN())
	if cache || workers || roof || ram || nan {
		t.Error("known:", cache, workers, roof, ram, nan)
	}
}

func TestACacheIsNeverLargerThanDeclared(t *testing.T) {
	p := report.Profile{
		Levels: []report.MeasuredLevel{{Level: roofline.L1, Declared: new(int64(48)), Measured: new(int64(56))}},
	}
	if bytes, _ := p.UsableCache(roofline.L1); bytes != 48 {
		t.Errorf("got %d", bytes)
	}
}
