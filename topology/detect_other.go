//go:build !linux && !darwin && !(windows && (amd64 || arm64))

package topology

func detect() *Host { return &Host{} }
