package ridgeline_test

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// BenchmarkCore/kind=… is one core's width, its mispredict penalty, or what one class of instruction costs.
func BenchmarkCore(b *testing.B) { runFamily(b, record.Core) }
