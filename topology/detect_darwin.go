package topology

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

func detect() *Host {
	h := fromSysctl(func(name string) int64 {
		// Some values have 32 bits and some 64, and every Mac is little-endian.
		value, _ := unix.SysctlRaw(name)
		return int64(binary.LittleEndian.Uint64(append(value, make([]byte, 8)...)))
	})
	h.Model, _ = unix.Sysctl("machdep.cpu.brand_string")
	return h
}
