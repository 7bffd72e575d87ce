// Crossvet type-checks packages and runs the checks of go vet on them, for the target in GOOS and GOARCH.
// It works from source, where go vet first compiles the standard library for each target.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
