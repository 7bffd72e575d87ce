// Package entitle works out on paper the best that an operation, or a list of them, can do on a device.
package entitle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Spec names an operation or a list of them, a compute unit and a link. Numbers are pointers so
// that a zero can be told from a gap, and refused.
type Spec struct {
	Op      Op      `json:"op"`
	Compute Compute `json:"compute"`
	Link    Link    `json:"link"`
	// Count is how many of the scope work together. It multiplies both the peak and the bandwidth.
	Count   *float64 `json:"count"`
	Seconds *float64 `json:"time_s"` // as measured

	// Operations takes the place of Op, and the rest go only with it.
	Operations []Operation       `json:"ops"`
	Name       string            `json:"name"`
	Sizes      map[string]Extent `json:"sizes"`
	// DTypes gives names, such as "weights", to dtypes.
	DTypes        map[string]string `json:"dtypes"`
	LaunchSeconds *float64          `json:"launch_s"`
	Sweeps        []Sweep           `json:"-"`

	// cores is nil without a profile.
	cores *tensor.Cores
}

// Op is the work, given as Ops and Bytes or derived from a matmul's shape.
type Op struct {
	Name  string         `json:"name"`
	DType roofline.DType `json:"dtype"`
	Ops   *float64       `json:"ops"`
	Bytes *float64       `json:"bytes"`
	Shape []float64      `json:"shape"` // M, N and K
	Tile  []float64      `json:"tile"`  // of the output: rows and columns
	// WritePercent chooses among a profile's bandwidths.
	WritePercent *float64 `json:"write_percent"`
}

func (op Op) isGiven() bool {
	return op.Name != "" || op.DType != "" || op.Ops != nil || op.Bytes != nil || op.Shape != nil || op.Tile != nil || op.WritePercent != nil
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

	// For a list: the peaks of matmuls by their dtype, and that of all other operations.
	ByDType    map[roofline.DType]float64 `json:"ops_per_s_by_dtype"`
	VectorPeak *float64                   `json:"vector_ops_per_s"`
}

// Link is the bandwidth that feeds the compute unit.
type Link struct {
	Name      string   `json:"name"`
	Scope     string   `json:"scope"`
	Bandwidth *float64 `json:"bytes_per_s"`

	// A bandwidth from a profile is for these writes, and for the cores that Measured names.
	Writes   *profile.Writes `json:"-"`
	Measured string          `json:"-"`
}

// Read replaces s with the spec in r. An unknown key is refused, since it is probably a misspelt one.
func (s *Spec) Read(name string, r io.Reader) error {
	if err := s.decode(r); err != nil {
		return fmt.Errorf("%s is not a valid spec: %w", name, err)
	}
	return nil
}

func (s *Spec) decode(r io.Reader) error {
	text, err := input.Decode(r)
	if err != nil {
		return err
	}
	spec, err := io.ReadAll(input.Limit(text, 1<<20, errors.New("larger than the limit of 1 MiB")))
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(spec))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(s)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		line := 1 + bytes.Count(spec[:min(int(syntax.Offset), len(spec))], []byte("\n"))
		return fmt.Errorf("line %d: %w", line, err)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("it is empty")
	}
	if err != nil {
		return err
	}
	if decoder.More() {
		return errors.New("there is more after its end")
	}
	return nil
}
