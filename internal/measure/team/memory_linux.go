package team

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// advise also gives b an entry of its own in smaps and numa_maps. A refusal shows in pageSize.
func advise(b []byte, huge bool) {
	_ = unix.Madvise(b, map[bool]int{true: unix.MADV_HUGEPAGE, false: unix.MADV_NOHUGEPAGE}[huge])
}

// HugePage returns the size of the pages that the host would grant. With base pages of 64 KiB that is 512 MiB.
func HugePage() int64 {
	text, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size")
	size, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return max(size, Granule)
}

// stay gives b a memory policy of its own, which NUMA balancing leaves alone.
func stay(b []byte) error {
	_, _, errno := unix.Syscall6(unix.SYS_MBIND, uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), unix.MPOL_LOCAL, 0, 0, 0)
	mode, _ := os.ReadFile("/proc/sys/kernel/numa_balancing")
	if balancing, _ := strconv.Atoi(strings.TrimSpace(string(mode))); errno == 0 || balancing&1 == 0 {
		return nil
	}
	return fmt.Errorf("kernel.numa_balancing would move its memory to the reader's node, and mbind is refused (%w); "+
		"in Docker, --cap-add SYS_NICE allows that", errno)
}

// nodeOf reads a file, because containers refuse the system calls that would tell.
func nodeOf(b []byte) int {
	maps, _ := os.ReadFile("/proc/self/numa_maps")
	return nodeIn(string(maps), uintptr(unsafe.Pointer(&b[0])))
}

// nodeIn returns the one node that has pages of the mapping at start, or -1.
func nodeIn(numaMaps string, start uintptr) int {
	var nodes []int
	for line := range strings.Lines(numaMaps) {
		if rest, found := strings.CutPrefix(line, fmt.Sprintf("%08x ", start)); found {
			for field := range strings.FieldsSeq(rest) {
				var node, pages int
				if _, err := fmt.Sscanf(field, "N%d=%d", &node, &pages); err == nil {
					nodes = append(nodes, node)
				}
			}
		}
	}
	if len(nodes) != 1 {
		return -1
	}
	return nodes[0]
}

// pageSize returns the huge page size if such pages back nine tenths of b.
func pageSize(b []byte) int {
	small := os.Getpagesize()
	smaps, err := os.Open("/proc/self/smaps")
	if err != nil {
		return small
	}
	defer smaps.Close()
	heading, found := fmt.Sprintf("%08x-", uintptr(unsafe.Pointer(&b[0]))), false
	for lines := bufio.NewScanner(smaps); lines.Scan(); {
		found = found || strings.HasPrefix(lines.Text(), heading)
		if value, is := strings.CutPrefix(lines.Text(), "AnonHugePages:"); found && is {
			kib, _ := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(value, "kB")))
			if kib*1024 < len(b)/10*9 {
				break
			}
			return int(HugePage())
		}
	}
	return small
}
