package goobject

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// Numbers holds the kinds of symbol and the types of relocation whose meaning matters. Each release numbers them anew.
type Numbers struct {
	// Text is a function's kind. All from FirstDebug to LastDebug are DWARF.
	Text, FirstDebug, LastDebug uint8

	// Method is each of three relocations in a type: to a method's signature and to its two entry points.
	Method uint16
	// UsesType is only for DWARF, and InitOrder leads from a package's initializer to one that runs before.
	UsesType, InitOrder uint16
	// ToInterface marks a type that is converted. CallsMethod marks a call
	// through an interface, and CallsNamedMethod one by generic code or by reflection.
	ToInterface, CallsMethod, CallsNamedMethod uint16

	// Builtins holds the name of each [Reference.Builtin].
	Builtins []string
}

// ReadNumbers takes them from a toolchain's own source.
func ReadNumbers(goroot string) (Numbers, error) {
	kinds, errKinds := os.ReadFile(filepath.Join(goroot, "src/cmd/internal/objabi/symkind_string.go"))
	types, errTypes := os.ReadFile(filepath.Join(goroot, "src/cmd/internal/objabi/reloctype_string.go"))
	builtins, errBuiltins := os.ReadFile(filepath.Join(goroot, "src/cmd/internal/goobj/builtinlist.go"))
	if errors.Join(errKinds, errTypes, errBuiltins) != nil {
		return Numbers{}, errors.New("the toolchain lacks its source in src/cmd/internal")
	}
	var err error
	find := func(source []byte, name string) uint16 {
		found := regexp.MustCompile(`x\[` + name + `-(\d{1,3})\]`).FindSubmatch(source)
		if found == nil {
			err = fmt.Errorf("the toolchain has no %s", name)
			return 0
		}
		number, _ := strconv.Atoi(string(found[1])) // it is three digits
		return uint16(number)
	}
	numbers := Numbers{
		Text: uint8(find(kinds, "STEXT")), FirstDebug: uint8(find(kinds, "SDWARFCUINFO")), LastDebug: uint8(find(kinds, "SDWARFLINES")),
		Method: find(types, "R_METHODOFF"), UsesType: find(types, "R_USETYPE"), InitOrder: find(types, "R_INITORDER"),
		ToInterface: find(types, "R_USEIFACE"), CallsMethod: find(types, "R_USEIFACEMETHOD"),
		CallsNamedMethod: find(types, "R_USENAMEDMETHOD"),
	}
	for _, entry := range regexp.MustCompile(`(?m)^\s*\{"(.+)", \d+\},$`).FindAllSubmatch(builtins, -1) {
		numbers.Builtins = append(numbers.Builtins, string(entry[1]))
	}
	return numbers, err
}
