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
	// Each measured working set is known to fit its level, which a declared size is not.
	const dtype = roofline.Float32
	fits := map[roofline.Level]int{}
	for _, level := range []roofline.Level{roofline.L1, roofline.L2, roofline.L3} {
		m := p.Memory[level][roofline.Single]
		if m == nil || m.Read == nil || m.Read.Setup == nil {
			return fmt.Errorf("the profile has no working set for %s", level)
		}
		fits[level] = int(m.Read.Setup.WorkingSet) / dtype.Size()
	}
	kc := max(1, fits[roofline.L1]/columns)
	mc, nc := max(1, fits[roofline.L2]/kc/rows)*rows, max(1, fits[roofline.L3]/kc/columns)*columns
	fmt.Fprintf(w, "%s GEMM with a %d×%d microkernel: kc=%d mc=%d nc=%d\n", dtype, rows, columns, kc, mc, nc)

	// An element takes two operations for each time that it is used before its next load.
	for _, link := range []struct {
		level roofline.Level
		uses  int
	}{{roofline.L2, columns}, {roofline.L3, mc}, {roofline.RAM, min(kc/2, nc)}} {
		if ridge, found := p.Roofline[dtype][roofline.Single][link.level]; found {
			intensity := float64(2*link.uses) / float64(dtype.Size())
			fmt.Fprintf(w, "%-3s  %5.1f operations per byte, %.1f times the ridge\n",
				link.level, intensity, intensity/ridge.Intensity)
		}
	}
	return nil
}
