//go:build !linux

package team

import "os"

func adviseHuge([]byte) {}

func pageSize([]byte) int { return os.Getpagesize() }
