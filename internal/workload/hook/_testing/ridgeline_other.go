//go:build !linux

package testing

func rlMove() {}

func rlIgnoreChildren() {}
