package topology

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

func detect() *Host {
	var affinity cpulist.List
	if set := unix.NewCPUSet(cpulist.Limit); unix.SchedGetaffinityDynamic(0, set) == nil {
		for cpu := range cpulist.Limit {
			if set.IsSet(cpu) {
				affinity = append(affinity, cpu)
			}
		}
	}
	return readLinux(os.DirFS("/"), affinity)
}
