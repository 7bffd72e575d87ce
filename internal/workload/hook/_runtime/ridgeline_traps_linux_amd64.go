// This file joins package runtime in a test binary that takes turns. It sets a breakpoint at the entry of each function
// that the runner names, notes that it was hit, and lifts it. Package hook's traps.go has the other end.

package runtime

import "unsafe"

// rlSetTraps is nil in package testing unless there are some.
//
//go:linkname rlSetTraps testing.rlSetTraps
var rlSetTraps func()

type rlTrap struct {
	entry *byte
	usual byte
	state *byte // in the runner's file
}

var rlTraps []rlTrap

// This runs before any other package's initializer.
func init() {
	states := rlMapStates(gogetenv("RIDGELINE_TRAPS"))
	if len(states) == 0 {
		return
	}
	module := &firstmoduledata
	start := module.text &^ (physPageSize - 1)
	if _, errno := mprotect(unsafe.Pointer(start), module.etext-start, _PROT_READ|_PROT_WRITE|_PROT_EXEC); errno != 0 {
		return
	}
	for _, row := range module.ftab[:len(module.ftab)-1] {
		function := funcInfo{(*_func)(unsafe.Pointer(&module.pclntable[row.funcoff])), module}
		if state := states[funcname(function)]; state != nil {
			entry := (*byte)(unsafe.Pointer(function.entry()))
			rlTraps = append(rlTraps, rlTrap{entry, *entry, state})
		}
	}
	for _, state := range states { // the linker has dropped the others
		if *state == '?' {
			*state = '-'
		}
	}
	rlSetTraps = rlSetAllTraps
	rlSetTraps()
}

// rlMapStates returns where each function's state is, by its name.
func rlMapStates(path string) map[string]*byte {
	const readWrite, shared = 2, 1
	if path == "" {
		return nil
	}
	file, size := open(&[]byte(path + "\x00")[0], readWrite, 0), 0
	defer closefd(file)
	var block [4096]byte
	for n := int32(1); n > 0; size += max(0, int(n)) {
		n = read(file, noescape(unsafe.Pointer(&block)), int32(len(block)))
	}
	memory, errno := mmap(nil, uintptr(size), _PROT_READ|_PROT_WRITE, shared, file, 0)
	if errno != 0 {
		return nil
	}
	states, text := make(map[string]*byte), unsafe.Slice((*byte)(memory), size)
	for len(text) > 1 {
		name := gostringnocopy(&text[1])
		states[name], text = &text[0], text[len(name)+2:]
	}
	return states
}

func rlSetAllTraps() {
	const int3 = 0xcc
	for _, trap := range rlTraps {
		*trap.entry = int3
	}
}

// rlHitTrap is called in the handler of SIGTRAP. It reports whether the thread can go on.
func rlHitTrap(info *siginfo, context unsafe.Pointer) bool {
	c := &sigctxt{info, context}
	for _, trap := range rlTraps {
		if entry := uintptr(unsafe.Pointer(trap.entry)); entry == c.sigpc()-1 {
			*trap.state, *trap.entry = '!', trap.usual
			c.set_rip(uint64(entry))
			return true
		}
	}
	return false
}
