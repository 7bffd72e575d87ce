//go:build !unix

package process

import "os/exec"

// startInGroup can end only the program itself here.
func startInGroup(cmd *exec.Cmd, _ bool) (group int, end func(), err error) {
	return 0, func() {}, cmd.Start()
}

func startSweeper(string) (sweep func(), err error) { return func() {}, nil }
