package measure

import "github.com/ridgeline-go/ridgeline/topology"

// CheckSound is for the tests on synthetic hosts, which cannot be in this package.
func CheckSound(t failer, host *topology.Host, plan *Plan) { checkSound(t, host, plan) }
