// Package topology describes a host: its cores and their classes, its caches,
// and the CPUs and memory that this process may use.
package topology

import (
	"slices"
)

// Host is a machine's online CPUs, and this process's part of them.
type Host struct {
	Model    string
	Features []string // instruction set extensions that bear on the kernels
	Cores    []Core   // by their first CPU
	Caches   []Cache  // every instance, by level

	Allowed         []int   // the CPUs that the process may run on, ascending
	Quota           float64 // the CPUs' worth of time that it may use; 0 without a limit
	AvailableMemory int64   // bytes that it may still take; 0 when unknown

	// Warnings says what had to be guessed.
	Warnings []string
}

// Core is a physical core.
type Core struct {
	CPUs    []int // its hardware threads, ascending
	Package int
	Node    int // NUMA node; -1 when the host lists the core under none
	Class   int // 0 is the fastest
	// Speed ranks the cores of one host, in no particular unit; 0 when unknown.
	Speed int64
}

// Cache is one instance of a cache.
type Cache struct {
	Level      int
	Kind       Kind
	Size       int64
	LineSize   int
	CPUs       []int // ascending
	Confidence Confidence
}

// Kind is what a cache holds.
type Kind string

// The kinds of cache.
const (
	Data        Kind = "data"
	Instruction Kind = "instruction"
	Unified     Kind = "unified"
)

// Confidence says where a cache's size comes from.
type Confidence string

// The confidences.
const (
	Detected Confidence = "detected" // the operating system declares it
	Inferred Confidence = "inferred" // from cpuid, or given by the user
	Fallback Confidence = "fallback" // a typical value
)

// CacheOf returns the cache at level that holds cpu's data, or nil.
func (h *Host) CacheOf(cpu, level int) *Cache {
	for i := range h.Caches {
		c := &h.Caches[i]
		if c.Level == level && c.Kind != Instruction && slices.Contains(c.CPUs, cpu) {
			return c
		}
	}
	return nil
}
