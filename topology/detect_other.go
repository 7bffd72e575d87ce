//go:build !linux

package topology

func detect() *Host { return &Host{} }
