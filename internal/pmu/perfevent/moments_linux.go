package perfevent

import (
	"encoding/binary"
	"math/bits"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// SampleRegisters is like [Sample], but keeps each sample, with the registers that a mask names.
// It gives those of the process that had most, since only its threads share their addresses.
func SampleRegisters(cpus []int, period time.Duration, mask uint64, run func() (pid int)) (moments []Moment, err error) {
	s := &sampler{processes: map[int]*process{}, period: period, registers: mask}
	err = s.around(cpus, run, func(root int) {
		var busiest []*process
		for pid := range s.processes {
			if line := s.lineage(pid, root); line != nil && (busiest == nil || len(line[0].moments) > len(busiest[0].moments)) {
				busiest = line
			}
		}
		if busiest == nil {
			return
		}
		s.sortMappings()
		for _, m := range busiest[0].moments {
			if stacks := resolve(map[string]int{m.chain: 1}, busiest); stacks != nil {
				m.Places = stacks[0].Places
				for _, address := range m.top {
					if place, isCode := placeOf(address, busiest); isCode {
						m.Returns = append(m.Returns, place)
					}
				}
				moments = append(moments, m.Moment)
			}
		}
	})
	slices.SortFunc(moments, func(a, b Moment) int { return int(a.Time - b.Time) })
	return moments, err
}

// rawMoment has its stack as the bytes of its addresses.
type rawMoment struct {
	Moment
	chain string
	// top is the last words that were put on its stack, after the link register if there is one.
	top []uint64
}

// topBytes hold the frame of a lock's function in a C library.
const topBytes = 128

// addMoment takes a sample's report: its process and thread, its time, its calls,
// its registers after a word for their size, and the top of its stack between two such words.
func (s *sampler) addMoment(body []byte, cpu int) {
	const mostMoments, head, word = 400_000, 24, 8
	order, registers := binary.NativeEndian, bits.OnesCount64(s.registers)
	p, depth := s.process(order.Uint32(body)), order.Uint64(body[16:])
	if depth < 2 || uint64(len(body)) != head+word*(depth+3+uint64(registers))+topBytes || len(p.moments) == mostMoments {
		return
	}
	m := rawMoment{chain: string(body[head : head+word*depth]), Moment: Moment{
		Time: time.Duration(order.Uint64(body[8:])), CPU: cpu, Thread: int(order.Uint32(body[4:])),
		InFirstThread: order.Uint32(body) == order.Uint32(body[4:]),
		Address:       order.Uint64(body[head+word:]), // after the mark of user mode
	}}
	words := func(from, count int) (values []uint64) {
		for value := range slices.Chunk(body[from:from+word*count], word) {
			values = append(values, order.Uint64(value))
		}
		return values
	}
	top, copied := len(body)-word-topBytes, min(order.Uint64(body[len(body)-word:]), topBytes)
	m.Registers, m.top = words(top-word-word*registers, registers), words(top, int(copied/word))
	if runtime.GOARCH == "arm64" && registers > 30 {
		m.top = slices.Insert(m.top, 0, m.Registers[30])
	}
	p.moments = append(p.moments, m)
}

// askForRegisters also puts the samples on the clock that programs read.
func askForRegisters(attr *unix.PerfEventAttr, mask uint64) {
	attr.Sample_type |= unix.PERF_SAMPLE_REGS_USER | unix.PERF_SAMPLE_STACK_USER
	attr.Sample_stack_user = topBytes
	attr.Sample_regs_user = mask
	attr.Bits |= unix.PerfBitUseClockID
	attr.Clockid = unix.CLOCK_MONOTONIC
}
