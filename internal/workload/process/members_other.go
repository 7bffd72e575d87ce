//go:build !linux

package process

// letChildrenEnd does nothing here, since only Linux surveys commands.
func letChildrenEnd(int, bool) {}
