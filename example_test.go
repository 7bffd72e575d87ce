package ridgeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ridgeline-go/ridgeline"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func ExampleMeasure() {
	profile, err := ridgeline.Measure(context.Background(), ridgeline.Options{Quick: true})
	if err != nil {
		log.Fatal(err)
	}
	// A level that could not be measured is absent, and profile.Skipped says why.
	if ram := profile.Memory[roofline.RAM][roofline.Single]; ram != nil && ram.Read != nil {
		fmt.Printf("One core reads RAM at %.1f GB/s.\n", ram.Read.Median)
	}
}
