//go:build !linux

package team

import "os"

func advise([]byte, bool) {}

// HugePage returns the size of the pages that the host would grant.
func HugePage() int64 { return Granule }

func stay([]byte) error { return nil }

func nodeOf([]byte) int { return -1 }

func pageSize([]byte) int { return os.Getpagesize() }
