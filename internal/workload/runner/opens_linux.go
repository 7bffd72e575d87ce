package runner

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// opens tells when any process opens one of some files, by whatever path.
type opens struct {
	queue int
	paths map[uint32]string // by their watches
}

// watchOpens leaves out the files that do not exist.
func watchOpens(paths []string) (*opens, error) {
	queue, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("inotify: %w", err)
	}
	o := &opens{queue: queue, paths: map[uint32]string{}}
	for _, path := range paths {
		watch, err := unix.InotifyAddWatch(queue, path, unix.IN_OPEN)
		if info, _ := os.Stat(path); info != nil && info.IsDir() { // a submodule, or a link to a folder
			err = errors.New("it is a folder")
		}
		if err == nil {
			o.paths[uint32(watch)] = path
		} else if !errors.Is(err, os.ErrNotExist) {
			o.close()
			return nil, fmt.Errorf("watching %s: %w", path, err)
		}
	}
	return o, nil
}

// take returns those that were opened since the last call.
func (o *opens) take() (opened []string, err error) {
	for events := make([]byte, 4096); ; {
		size, err := unix.Read(o.queue, events)
		if errors.Is(err, unix.EAGAIN) {
			return opened, nil
		} else if err != nil {
			return nil, fmt.Errorf("inotify: %w", err)
		}
		// An event starts with its watch. That of a file has no name after it.
		for event := range slices.Chunk(events[:size], unix.SizeofInotifyEvent) {
			path, isKnown := o.paths[binary.NativeEndian.Uint32(event)]
			if !isKnown {
				return nil, errors.New("inotify has lost events")
			}
			if !slices.Contains(opened, path) {
				opened = append(opened, path)
			}
		}
	}
}

func (o *opens) close() { unix.Close(o.queue) }
