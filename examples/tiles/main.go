// Tiles picks GEMM block sizes from a saved profile, in the manner of BLIS: a
// sliver of B stays in L1, a block of A in L2 and a panel of B in L3.
//
//	go run ./examples/tiles profile.json
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// The microkernel's tile of C, held in registers.
const rows, columns = 6, 16

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "tiles:", err)
		os.Exit(2)
	}
}

func run(args []string, w io.Writer) error {
	if len(args) != 1 {
		return errors.New("usage: tiles PROFILE")
	}
	file, err := os.Open(args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	p, err := report.Read(file)
	if err != nil {
		return err
	}
	// A block takes half of what a core can really use, which on a shared host is less than is declared.
	const dtype = roofline.Float32
	fits := map[roofline.Level]int{}
	for _, level := range []roofline.Level{roofline.L1, roofline.L2, roofline.L3} {
		bytes, known := p.UsableCache(level)
		switch {
		case known:
			fits[level] = int(bytes) / 2 / dtype.Size()
		case level == roofline.L3:
			fmt.Fprintln(w, "the sweep showed no L3, so the panel is sized for L2")
			fits[level] = fits[roofline.L2]
		default:
			return fmt.Errorf("the profile has no measured size of %s, which takes the sweep of a full run", level)
		}
	}
	kc := max(1, fits[roofline.L1]/columns)
	mc, nc := max(1, fits[roofline.L2]/kc/rows)*rows, max(1, fits[roofline.L3]/kc/columns)*columns
	fmt.Fprintf(w, "%s GEMM with a %d×%d microkernel: kc=%d mc=%d nc=%d\n", dtype, rows, columns, kc, mc, nc)

	// An element takes two operations for each time that it is used before its next load.
	for _, link := range []struct {
		level roofline.Level
		uses  int
	}{{roofline.L2, columns}, {roofline.L3, mc}, {roofline.RAM, min(kc/2, nc)}} {
		intensity := float64(2*link.uses) / float64(dtype.Size())
		if roof, known := p.Roof(dtype, roofline.Single, link.level, intensity); known {
			fmt.Fprintf(w, "%-3s  %5.1f operations per byte allow %.0f GOP/s\n", link.level, intensity, roof)
		}
	}
	if workers, known := p.SaturatingWorkers(); known {
		fmt.Fprintf(w, "pack the panels with %d workers, which get nearly all of RAM's measured bandwidth\n", workers)
	}
	return nil
}
