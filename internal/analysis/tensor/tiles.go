package tensor

import (
	"math"
	"sort"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Matmul is C = A × B, where A has M rows of K elements, and B has K rows of N.
type Matmul struct {
	M, N, K float64
	A, B, C Format
}

// Crossings returns how often A and B are read if C is made in tiles: each column of tiles reads all of A, and each row all of B.
func (m Matmul) Crossings(rows, columns float64) (ofA, ofB float64) {
	return math.Ceil(m.N / columns), math.Ceil(m.M / rows)
}

// Tiled returns its work with the reloads of such tiles. C is written once.
func (m Matmul) Tiled(rows, columns float64) Work {
	ofA, ofB := m.Crossings(rows, columns)
	return Contraction(ComputeDType(m.A, m.B), m.M*m.N, m.K, m.A.Read(m.M*m.K*ofA), m.B.Read(m.K*m.N*ofB), m.C.Written(m.M*m.N))
}

// Tile is the largest block of a matmul that fits one core's share of a cache.
type Tile struct {
	Cache    roofline.Level
	Capacity float64
	// Block is what is worked on at once, and Bytes the size of its three matrices.
	Block Matmul
	Bytes float64
	// Behind is the level that feeds the cache. The whole matmul has Intensity on the link from there, which allows it Attainable.
	Behind                roofline.Level
	Intensity, Attainable float64
}

// Tiles returns one for each cache whose size is known, up to the first that holds the whole matmul.
func (c Cores) Tiles(m Matmul) (tiles []Tile) {
	levels := record.Levels()
	for i, cache := range record.CacheLevels() {
		tile := Tile{Cache: cache, Capacity: c.Capacity(cache) / float64(max(1, c.Count)), Behind: levels[i+1]}
		if tile.Capacity == 0 {
			continue
		}
		for tile.Behind != roofline.RAM && c.Capacity(tile.Behind) == 0 {
			tile.Behind = levels[record.CacheNumber(tile.Behind)]
		}
		tile.Block = m.largestBlock(tile.Capacity)
		tile.Bytes = tile.Block.footprint()
		work := m.Tiled(tile.Block.M, tile.Block.N)
		tile.Intensity = work.Ops / work.Bytes()
		if link, measured := c.Link(tile.Behind); measured {
			tile.Attainable = tile.Intensity * link.Bandwidth(m.C.Written(m.M*m.N).Bytes/work.Bytes())
		}
		tiles = append(tiles, tile)
		if tile.Block == m {
			break
		}
	}
	return tiles
}

func (m Matmul) footprint() float64 { return m.Tiled(m.M, m.N).Bytes() }

// largestBlock returns a cube, cut to the matmul's own sides. Its side is a whole number of vectors.
func (m Matmul) largestBlock(capacity float64) Matmul {
	const step = 16
	cube := func(steps int) Matmul {
		side, block := float64(step*steps), m
		block.M, block.N, block.K = min(m.M, side), min(m.N, side), min(m.K, side)
		return block
	}
	whole := int(min(math.Ceil(max(m.M, m.N, m.K)/step), math.MaxInt32))
	fitting := sort.Search(whole, func(i int) bool { return cube(i+1).footprint() > capacity })
	return cube(max(1, fitting))
}
