//go:build !unix

package process

import (
	"os"
	"os/exec"
)

// startInGroup can end only the program itself here.
func startInGroup(cmd *exec.Cmd, _ bool) (group int, end func(), err error) {
	return 0, func() {}, cmd.Start()
}

func startSweeper(dir string) (sweep func(), err error) {
	return func() { _ = os.RemoveAll(dir) }, nil
}
