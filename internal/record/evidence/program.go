package evidence

import (
	"encoding/hex"
	"fmt"
	"path"
	"strings"
)

// Program is the code that the rest of a workload's evidence refers to.
type Program struct {
	Objects []Object `json:"objects"`
	Frames  []Frame  `json:"frames"`
	Places  []Place  `json:"places"`
	// Digests holds one of the source of each of the user's functions, by name. Declared holds those
	// of all the functions in their packages, without names. They tell which functions another commit lacks.
	Digests  map[string]string `json:"digests,omitempty"`
	Declared []string          `json:"declared,omitempty"`
}

// ObjectID is an index of a [Program]'s objects.
type ObjectID int

// FrameID is one of its frames.
type FrameID int

// PlaceID is one of its places.
type PlaceID int

// Object is a program or a library.
type Object struct {
	// Name is that of its file, or "" for code that was made at run time.
	Name string `json:"name"`
	IsGo bool   `json:"go,omitempty"`
}

// Unnamed starts the name of a function that has no symbol.
const Unnamed = "code in "

// Frame is a line of a function.
type Frame struct {
	Function string `json:"function"`
	// File is "" if it is unknown. In a [Program] it has no folder.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Own marks the user's code. Only that has a Text, and only if its source was at hand.
	Own  bool   `json:"own,omitempty"`
	Text string `json:"text,omitempty"`
	// Path is where pprof finds the file on this machine. It is never saved.
	Path string `json:"-"`
}

// Position returns "file:line", or "".
func (f Frame) Position() string {
	if f.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
}

// IsAssembly tells code that no compiler wrote.
func (f Frame) IsAssembly() bool { return strings.EqualFold(path.Ext(f.File), ".s") }

// Doubt is why a file of the user's is not quoted.
type Doubt string

// The doubts.
const (
	NotAtHand         Doubt = "not at hand"
	Differs           Doubt = "differs"
	Newer             Doubt = "newer"
	CompilesOtherwise Doubt = "compiles otherwise"
)

// Place is an address, and the lines that it stands for.
type Place struct {
	Object ObjectID `json:"object,omitempty"`
	// Address is 0 in a dump of goroutines, which has only lines.
	Address uint64 `json:"address,omitempty"`
	// Frames starts with the innermost inlined function, and is never empty.
	Frames []FrameID `json:"frames"`
	// Entry is the address of its function, and Code the instruction. A place that only calls others may lack both.
	Entry uint64 `json:"entry,omitempty"`
	Code  Code   `json:"code,omitempty"`
}

// Code is an instruction's bytes. It is saved in hexadecimal, as disassemblers take it.
type Code []byte

// MarshalText implements [encoding.TextMarshaler].
func (c Code) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, c), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Code) UnmarshalText(text []byte) (err error) {
	*c, err = hex.AppendDecode(nil, text)
	return err
}
