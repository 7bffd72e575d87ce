//go:build !unix

package team

func reserve(size int) ([]byte, error) { return make([]byte, size), nil }

func release([]byte) {}
