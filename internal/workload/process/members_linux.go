package process

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// letChildrenEnd waits for what a program has left in its group, and asks that to stop if it takes too long.
func letChildrenEnd(group int, wasAsked bool) {
	if !awaitEmpty(group) && !wasAsked {
		_ = syscall.Kill(-group, syscall.SIGTERM)
		awaitEmpty(group)
	}
}

func awaitEmpty(group int) bool {
	const pause = 20 * time.Millisecond
	for end := time.Now().Add(Grace); hasMembers(group); time.Sleep(pause) {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}

// hasMembers passes over the group's leader, which is ours, and over processes that have ended.
func hasMembers(group int) bool {
	id := strconv.Itoa(group)
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		stat := string(data)
		fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]) // the state, the parent and the group come first
		if len(fields) > 2 && fields[2] == id && fields[0] != "Z" && !strings.HasPrefix(stat, id+" ") {
			return true
		}
	}
	return false
}
