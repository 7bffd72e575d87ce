//go:build !linux

package team

import "os"

func advise([]byte, bool) {}

func nodeOf([]byte) int { return -1 }

func pageSize([]byte) int { return os.Getpagesize() }
