// Package goobject reads what the Go compiler and assembler hand to the linker: symbols, with their
// bytes and their references to each other. Nothing in those has an address yet, on any system.
//
// The format is described in GOROOT/src/cmd/internal/goobj. It has been the same since Go 1.20, and one
// that is not is refused by its magic number.
package goobject

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
)

// ParseArchive returns the objects of a compiled package: the compiler's, and then the
// assembler's. It leaves out those of a C compiler. They keep data, and do not copy it.
func ParseArchive(data []byte) (objects []*Object, err error) {
	const headerBytes, nameBytes, sizeFrom, sizeTo = 60, 16, 48, 58
	rest, isArchive := bytes.CutPrefix(data, []byte("!<arch>\n"))
	if !isArchive {
		return nil, errors.New("it is no archive")
	}
	for len(rest) > 0 {
		if len(rest) < headerBytes {
			return nil, errCut
		}
		name := string(bytes.TrimSpace(rest[:nameBytes]))
		size, err := strconv.Atoi(string(bytes.TrimSpace(rest[sizeFrom:sizeTo])))
		if rest = rest[headerBytes:]; err != nil || size < 0 || size > len(rest) {
			return nil, errCut
		}
		member := rest[:size]
		rest = rest[min(size+size%2, len(rest)):]
		if name == "__.PKGDEF" || !bytes.HasPrefix(member, []byte("go object ")) {
			continue
		}
		_, body, _ := bytes.Cut(member, []byte("\n!\n"))
		object, err := parseObject(body)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		objects = append(objects, object)
	}
	if len(objects) == 0 {
		return nil, errors.New("it has no Go object")
	}
	return objects, nil
}

var errCut = errors.New("it is cut off or damaged")
