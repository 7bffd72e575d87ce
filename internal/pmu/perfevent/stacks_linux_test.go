package perfevent

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

func reportOf(kind uint32, pid, second uint32, words []uint64, name string) reports {
	order := binary.NativeEndian
	body := order.AppendUint32(order.AppendUint32(nil, pid), second)
	for _, word := range words {
		body = order.AppendUint64(body, word)
	}
	if name != "" {
		body = append(append(body, name...), make([]byte, 24-len(name)%8)...)
	}
	return append(order.AppendUint16(order.AppendUint16(order.AppendUint32(nil, kind), 0), uint16(8+len(body))), body...)
}

func recorded() reports {
	const user = 1<<64 - 512
	return slices.Concat(
		reportOf(unix.PERF_RECORD_SAMPLE, 7, 7, []uint64{0, 4, user, 0x1010, 0x1020, 0xbad}, ""),
		reportOf(unix.PERF_RECORD_MMAP, 7, 7, []uint64{0x1000, 0x100, 0x4000}, "/bin/p"),
		reportOf(unix.PERF_RECORD_FORK, 8, 7, []uint64{0, 0}, ""),
		reportOf(unix.PERF_RECORD_SAMPLE, 8, 8, []uint64{0, 2, user, 0x1030}, ""),
		reportOf(unix.PERF_RECORD_SAMPLE, 99, 99, []uint64{0, 2, user, 0x1030}, ""),
	)
}

func TestSamplesFindTheirFilesInAnyOrder(t *testing.T) {
	s := &sampler{processes: map[int]*process{}}
	s.add(recorded(), 0, false)
	want := []Stack{
		{Places: []Place{{"/bin/p", 0x4010}, {"/bin/p", 0x4020}}, Count: 1},
		{Places: []Place{{"/bin/p", 0x4030}}, Count: 1, InChild: true},
	}
	if diff := cmp.Diff(want, s.stacksOf(7).Running); diff != "" {
		t.Error(diff)
	}
}

func FuzzReports(f *testing.F) {
	f.Add([]byte(recorded()))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := &sampler{processes: map[int]*process{}}
		if s.add(data, 0, false); len(s.stacksOf(7).Running) > len(data)/32 {
			t.Error("a sample came from nowhere")
		}
	})
}
