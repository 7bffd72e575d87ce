package render

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// tile is the published JSON of a matmul's block for one cache.
type tile struct {
	Cache      roofline.Level `json:"cache"`
	Capacity   float64        `json:"cache_bytes"`
	M          float64        `json:"m"`
	N          float64        `json:"n"`
	K          float64        `json:"k"`
	Bytes      float64        `json:"bytes"`
	Link       roofline.Level `json:"link"`
	Intensity  float64        `json:"arithmetic_intensity"`
	Attainable float64        `json:"attainable_ops_per_s,omitempty"`
}

func tileOf(t tensor.Tile) tile {
	return tile{t.Cache, t.Capacity, t.Block.M, t.Block.N, t.Block.K, t.Bytes, t.Behind, t.Intensity, t.Attainable}
}

func tilesOf(tiles []tensor.Tile) (published []tile) {
	for _, t := range tiles {
		published = append(published, tileOf(t))
	}
	return published
}

func (t tile) sides() string { return fmt.Sprintf("%.0f × %.0f × %.0f", t.M, t.N, t.K) }

func tileTable() *document.Table {
	t := document.NewTable("Tiles that fit each cache", document.Words("operation", "cache"),
		document.Numbers("holds", "M × N × K", "takes"), document.Words("fed by"), document.Numbers("OP/B", "allows"))
	t.Note = "For whoever writes the matmul: each tile is the largest block whose three matrices fit one core's share of the cache. " +
		"OP/B is the operations for each byte that such blocks fetch from the level that feeds the cache, and the last column is the rate that this allows."
	return t
}

// addTiles takes "" for the only operation.
func addTiles(table *document.Table, operation string, tiles []tensor.Tile) {
	for _, t := range tilesOf(tiles) {
		table.Add(operation, string(t.Cache), bytesize.Rough(int64(t.Capacity)), t.sides(), phrase.Bytes(t.Bytes),
			string(t.Link), phrase.Short(t.Intensity), orNone(t.Attainable, phrase.Rate))
		operation = ""
	}
}
