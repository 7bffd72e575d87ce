// Package entitle works out on paper the best that an operation can do on a device.
package entitle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Spec names an operation, a compute unit and a link. Numbers are pointers so
// that a zero can be told from a gap, and refused.
type Spec struct {
	Op      Op      `json:"op"`
	Compute Compute `json:"compute"`
	Link    Link    `json:"link"`
	// Count is how many of the scope work together. It multiplies both the peak and the bandwidth.
	Count   *float64 `json:"count"`
	Seconds *float64 `json:"time_s"` // as measured
}

// Op is the work, given as Ops and Bytes or derived from a matmul's shape.
type Op struct {
	Name  string         `json:"name"`
	DType roofline.DType `json:"dtype"`
	Ops   *float64       `json:"ops"`
	Bytes *float64       `json:"bytes"`
	Shape []float64      `json:"shape"` // M, N and K
	Tile  []float64      `json:"tile"`  // of the output: rows and columns
}

// Compute is the peak, given or derived as array × operations × clock × units.
type Compute struct {
	Name       string         `json:"name"`
	DType      roofline.DType `json:"dtype"`
	Scope      string         `json:"scope"` // what the figure is for, such as "core" or "chip"
	Peak       *float64       `json:"ops_per_s"`
	Array      []float64      `json:"array"`
	OpsPerCell *float64       `json:"ops_per_cell"`
	Hertz      *float64       `json:"clock_hz"`
	Units      *float64       `json:"units"`
}

// Link is the bandwidth that feeds the compute unit.
type Link struct {
	Name      string   `json:"name"`
	Scope     string   `json:"scope"`
	Bandwidth *float64 `json:"bytes_per_s"`
}

// Read replaces s with the spec in r. An unknown key is refused, since it is probably a misspelt one.
func (s *Spec) Read(name string, r io.Reader) error {
	const limit = 1 << 20
	in, err := benchtext.Decode(r)
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(in, limit+1))
	}
	if err == nil && len(data) > limit {
		err = errors.New("larger than the limit of 1 MiB")
	}
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		if err = decoder.Decode(s); err == nil && decoder.More() {
			err = errors.New("there is more after its end")
		}
	}
	if err != nil {
		return fmt.Errorf("%s is no valid spec: %w", name, err)
	}
	return nil
}
