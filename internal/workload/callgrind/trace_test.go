package callgrind

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

const dump = `events: Ir Dr Dw DLmr DLdmr DLdmw ILdmr Bcm Bim
ob=a
0x10 100 50 20 7 1 2 4 9 1
cob=b
calls=3 0x20
0x10 9 9
jcnd=40/100 0x30
0x10
0x10 5
`

func TestADumpIsReadByItsColumns(t *testing.T) {
	got, err := parse(strings.NewReader(dump))
	want := Trace{{Object: "a", Address: 0x10}: {
		Executed: 105, Reads: 50, Writes: 20, ReadMisses: 7, WriteBacks: 7, Mispredicts: 10,
		Taken: map[symbols.Site]float64{{Object: "b", Address: 0x20}: 3, {Object: "a", Address: 0x30}: 40},
	}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func FuzzDump(f *testing.F) {
	f.Add(dump)
	f.Fuzz(func(t *testing.T, dump string) {
		if trace, err := parse(strings.NewReader(dump)); err == nil && len(trace) > strings.Count(dump, "0x") {
			t.Errorf("%d instructions came from nowhere", len(trace))
		}
	})
}
