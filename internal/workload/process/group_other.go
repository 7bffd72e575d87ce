//go:build !unix

package process

import "os/exec"

// startInGroup can end only the program itself here.
func startInGroup(cmd *exec.Cmd) (end func(), err error) { return func() {}, cmd.Start() }

func startSweeper(string) (sweep func(), err error) { return func() {}, nil }
