package callgrind

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// Cache is a level to simulate. What misses it crosses the link from the level behind.
type Cache struct {
	sets, ways, Line int64
	Behind           roofline.Level
	Guessed          bool // the host declares no size
}

// Size is in bytes.
func (c Cache) Size() int64 { return c.sets * c.ways * c.Line }

// CachesOf returns a host's, the nearest first.
func CachesOf(host *topology.Host, overrides map[roofline.Level]int64) (caches []Cache, err error) {
	const smallest, largest = 8 << 10, 1 << 30 // callgrind takes sizes as 32-bit numbers
	for level, size := range overrides {
		if record.CacheNumber(level) == 0 || size < smallest || size > largest {
			return nil, fmt.Errorf("cannot simulate %s=%d: choose L1, L2 or L3, and 8KiB to 1GiB", level, size)
		}
	}
	for _, level := range record.CacheLevels() {
		declared := cmp.Or(host.CacheOf(host.Allowed[0], record.CacheNumber(level)), &topology.Cache{LineSize: 64})
		size, line := min(cmp.Or(overrides[level], declared.Size), largest), int64(declared.LineSize)
		if size == 0 {
			continue
		}
		if len(caches) > 0 {
			caches[len(caches)-1].Behind = level
		}
		// callgrind needs a power of two of sets, which leaves from 8 to 15 ways.
		sets := int64(1) << (bits.Len64(uint64(max(1, size/line/8))) - 1)
		caches = append(caches, Cache{
			sets, size / line / sets, line, roofline.RAM,
			overrides[level] == 0 && declared.Confidence == topology.Fallback,
		})
	}
	return caches, nil
}
