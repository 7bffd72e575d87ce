package perfevent

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// process is what the kernel has reported of one. Each CPU has its own buffer, so the reports come in no order.
type process struct {
	parent   int
	name     string
	named    uint64 // when
	mappings []mapping
	// running and faulting count the stacks, as the bytes of their addresses.
	running, faulting map[string]int
	byThread          map[uint32]int
	moments           []rawMoment
}

type mapping struct {
	start, length, offset uint64
	file                  string
	time                  uint64
}

func (s *sampler) process(pid uint32) *process {
	if s.processes[int(pid)] == nil {
		s.processes[int(pid)] = &process{running: map[string]int{}, faulting: map[string]int{}, byThread: map[uint32]int{}}
	}
	return s.processes[int(pid)]
}

func (s *sampler) add(data reports, cpu int, areFaults bool) {
	order := binary.NativeEndian
	text := func(field []byte) string {
		name, _, _ := bytes.Cut(field, []byte{0})
		return string(name)
	}
	for kind, body := range data.each {
		pid, second, time := order.Uint32(body), order.Uint32(body[4:]), order.Uint64(body[len(body)-8:])
		switch {
		case kind == unix.PERF_RECORD_SAMPLE && len(body) > 24 && s.registers != 0:
			s.addMoment(body, cpu)
		case kind == unix.PERF_RECORD_SAMPLE && len(body) > 24 && areFaults:
			s.process(pid).faulting[string(body[24:])]++
		case kind == unix.PERF_RECORD_SAMPLE && len(body) > 24:
			s.process(pid).running[string(body[24:])]++
			s.process(pid).byThread[second]++
		case kind == unix.PERF_RECORD_MMAP && len(body) > 32:
			p := s.process(pid)
			p.mappings = append(p.mappings,
				mapping{order.Uint64(body[8:]), order.Uint64(body[16:]), order.Uint64(body[24:]), text(body[32:]), time})
		case kind == unix.PERF_RECORD_FORK && pid != second:
			s.process(pid).parent = int(second)
		case kind == unix.PERF_RECORD_COMM && pid == second && time > s.process(pid).named:
			s.process(pid).name, s.process(pid).named = text(body[8:]), time
		case kind == unix.PERF_RECORD_LOST && !areFaults:
			s.lost += int(order.Uint64(body[8:]))
		}
	}
}

// lineage returns a process and those that it descends from, up to root, or nil if it is none of root's.
func (s *sampler) lineage(pid, root int) (line []*process) {
	for p := s.processes[pid]; p != nil && len(line) < len(s.processes); p = s.processes[pid] {
		if line = append(line, p); pid == root {
			return line
		}
		pid = p.parent
	}
	return nil
}

func (s *sampler) sortMappings() {
	for _, p := range s.processes {
		slices.SortStableFunc(p.mappings, func(a, b mapping) int { return cmp.Compare(a.time, b.time) })
	}
}

func (s *sampler) stacksOf(root int) *Stacks {
	found := &Stacks{Lost: s.lost}
	s.sortMappings()
	for _, pid := range slices.Sorted(maps.Keys(s.processes)) {
		line := s.lineage(pid, root)
		if line == nil {
			continue
		}
		p := line[0]
		found.Running = append(found.Running, resolve(p.running, line)...)
		found.Faulting = append(found.Faulting, resolve(p.faulting, line)...)
		if pid == root {
			found.Program, found.Replaced = p.program()
			found.BusyThreads = p.busyThreads()
		} else if name := cmp.Or(p.name, line[1].name); !slices.Contains(found.Children, name) {
			found.Children = append(found.Children, name)
		}
	}
	return found
}

func (p *process) busyThreads() (threads int) {
	var all int
	for _, samples := range p.byThread {
		all += samples
	}
	for _, samples := range p.byThread {
		if 10*samples >= all {
			threads++
		}
	}
	return threads
}

// program goes by the order of an exec, which maps the program, any loader, and then the kernel's own code.
func (p *process) program() (file string, replaced bool) {
	var execs, start int
	for i, m := range p.mappings {
		if m.file != "[vdso]" {
			continue
		}
		execs, start = execs+1, max(0, i-1)
		if start > 0 && strings.Contains(p.mappings[start].file, "/ld-") {
			start--
		}
	}
	if len(p.mappings) == 0 {
		return "", false
	}
	return p.mappings[start].file, execs > 1
}

func resolve(counts map[string]int, line []*process) (stacks []Stack) {
	const leastMarker = 1<<64 - 4095 // of a context, which is no address
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		stack := Stack{Count: counts[key], InChild: len(line) > 1}
		for word := range slices.Chunk([]byte(key[:len(key)&^7]), 8) {
			address := binary.NativeEndian.Uint64(word)
			if address >= leastMarker {
				continue
			}
			place, mapped := placeOf(address, line)
			if !mapped && len(stack.Places) > 0 {
				break
			}
			stack.Places = append(stack.Places, place)
		}
		if len(stack.Places) > 0 {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

// placeOf also looks in the parents, whose code a process keeps until its exec.
func placeOf(address uint64, line []*process) (place Place, mapped bool) {
	for _, p := range line {
		for _, m := range slices.Backward(p.mappings) {
			switch {
			case address-m.start >= m.length:
			case m.file == "//anon", strings.HasPrefix(m.file, "/memfd:"), m.file == "[heap]", m.file == "[stack]":
				return Place{}, true
			default:
				return Place{m.file, address - m.start + m.offset}, true
			}
		}
	}
	return Place{}, false
}
