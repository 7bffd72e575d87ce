package team

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// advise also gives b an entry of its own in smaps. A refusal shows in pageSize.
func advise(b []byte, huge bool) {
	_ = unix.Madvise(b, map[bool]int{true: unix.MADV_HUGEPAGE, false: unix.MADV_NOHUGEPAGE}[huge])
}

// nodeOf asks move_pages, with no target, where one page in each HugePage is.
func nodeOf(b []byte) int {
	pages := make([]uintptr, len(b)/HugePage)
	for i := range pages {
		pages[i] = uintptr(unsafe.Pointer(&b[i*HugePage]))
	}
	nodes := make([]int32, len(pages))
	_, _, errno := unix.Syscall6(unix.SYS_MOVE_PAGES, 0, uintptr(len(pages)),
		uintptr(unsafe.Pointer(&pages[0])), 0, uintptr(unsafe.Pointer(&nodes[0])), 0)
	if errno != 0 || slices.Min(nodes) != slices.Max(nodes) {
		return -1
	}
	return max(-1, int(nodes[0]))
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
			return small / 8 * small // what one page of table entries maps
		}
	}
	return small
}
