//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// A process cannot clean up after it has been killed, so a shell does. It waits for the
// end of a pipe, which comes when we close that or die. It is in a process group
// of its own, out of reach of the terminal's signals.
func startShell(script string, args ...string) (pid int, release func(), err error) {
	shell := exec.Command("/bin/sh", append([]string{"-c", "trap '' TERM; read line; " + script}, args...)...)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		return 0, nil, err
	}
	return shell.Process.Pid, func() {
		pipe.Close()
		_ = shell.Wait()
	}, nil
}

// startInGroup starts cmd in a new process group, and returns that and what kills it. If cmd's context
// ends, the group is killed too, or with isPolite asked to stop.
func startInGroup(cmd *exec.Cmd, isPolite bool) (group int, end func(), err error) {
	group, release, err := startShell("kill -9 0")
	if err != nil {
		return 0, nil, err
	}
	kill := func() error { return syscall.Kill(-group, syscall.SIGKILL) }
	cmd.SysProcAttr, cmd.Cancel = &syscall.SysProcAttr{Setpgid: true, Pgid: group}, kill
	if isPolite {
		cmd.Cancel = func() error { return syscall.Kill(-group, syscall.SIGTERM) }
	}
	end = func() {
		_ = kill() // the shell itself may have been stopped, or ended by a signal to its group
		release()
	}
	if err := cmd.Start(); err != nil {
		end()
		return 0, nil, err
	}
	return group, end, nil
}

// startSweeper returns what removes dir. Where there is a /proc, it first kills the
// processes that have left their group, as daemons do, which it knows by the marker.
func startSweeper(dir string) (sweep func(), err error) {
	const script = `for file in $(grep -lsF "` + marker + `=$0/" /proc/[0-9]*/environ); do
		pid=${file#/proc/}; kill -9 "${pid%/environ}"
	done
	rm -rf "$0" || { sleep 1; chmod -R u+w "$0"; rm -rf "$0"; }`
	_, sweep, err = startShell(script, dir)
	return sweep, err
}
