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

// adviseHuge also gives b an entry of its own in smaps. A refusal shows in pageSize.
func adviseHuge(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }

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
