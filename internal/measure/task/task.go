// Package task names what a kernel measures. The kernels' table and the
// planners both build their names here, so that the two always agree.
package task

import (
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Name is spelled as kernels.Task describes.
type Name string

// The tasks that have no variants.
const (
	Chase Name = "chase"
	Clock Name = "clock"
)

// Move is the task of a memory mode.
func Move(mode record.Mode) Name { return Name(mode) }

// ByString is the task of a mode that is done by one of x86's string instructions.
// It is apart from the mode's own, since at RAM they skip reading the lines that they write.
func ByString(mode record.Mode) Name { return Move(mode) + "/string" }

// ChaseWithin is the task of a chase that stays within one window of that many bytes at a time.
func ChaseWithin(window int) Name { return Chase + Name(strconv.Itoa(window)) }

// Access is the task of reading in a pattern.
func Access(pattern record.Pattern) Name { return Name(pattern) }

// Peak is the task of a dtype's multiply-adds.
func Peak(dtype roofline.DType) Name { return Name(dtype) }

// Ceiling is the task of another kind of instruction on a dtype.
func Ceiling(dtype roofline.DType, kind record.Kind) Name { return Peak(dtype) + "/" + Name(kind) }

// Matrix is the task of a dtype's matrix unit.
func Matrix(dtype roofline.DType) Name { return Peak(dtype) + "/matrix" }

// Mix is the task of moving bytes of which a percentage is written.
func Mix(writePercent int) Name { return Name("mix" + strconv.Itoa(writePercent)) }

// Intensity is the task of doing that many operations for each KiB read.
func Intensity(opsPerKiB int) Name { return Name("intensity" + strconv.Itoa(opsPerKiB)) }

// Core is the task of one class of instruction, or of the core's width.
func Core(kind record.Kind) Name { return "core/" + Name(kind) }
