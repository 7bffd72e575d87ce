package survey

import (
	"bytes"
	"debug/elf"
	"debug/gosym"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/ridgeline-go/ridgeline/internal/workload/instr"
)

// program reads instructions and positions from the test binary and the libraries that it loads.
type program struct {
	main    string
	decode  instr.Decoder
	objects map[string]*object
}

type object struct {
	data  []byte
	file  *elf.File
	table *gosym.Table // nil unless it is Go
}

func newProgram(binary string, decode instr.Decoder) *program {
	// callgrind names objects by their real paths.
	if resolved, err := filepath.EvalSymlinks(binary); err == nil {
		binary = resolved
	}
	return &program{binary, decode, map[string]*object{}}
}

// object returns an empty one for code that has no readable file.
func (p *program) object(name string) *object {
	if o := p.objects[name]; o != nil {
		return o
	}
	o := &object{}
	p.objects[name] = o
	o.data, _ = os.ReadFile(name)
	if o.file, _ = elf.NewFile(bytes.NewReader(o.data)); o.file == nil {
		return o
	}
	symbols, _ := o.file.Symbols()
	for _, symbol := range symbols {
		if section := o.file.Section(".gopclntab"); symbol.Name == "runtime.text" && section != nil {
			lines, _ := section.Data()
			o.table, _ = gosym.NewTable(nil, gosym.NewLineTable(lines, symbol.Value))
		}
	}
	return o
}

func (p *program) classify(at site) (instr.Class, error) {
	if o := p.object(at.object); o.file != nil {
		for _, segment := range o.file.Progs {
			offset := at.address - segment.Vaddr
			if segment.Type == elf.PT_LOAD && offset < segment.Filesz && segment.Off+offset < uint64(len(o.data)) {
				return p.decode(o.data[segment.Off+offset:])
			}
		}
	}
	return instr.Class{}, errors.New("code that is in no file")
}

// function returns the Go function at a site and its entry, or else the object's name and 0.
func (p *program) function(at site) (name string, entry uint64) {
	if table := p.object(at.object).table; table != nil {
		if f := table.PCToFunc(at.address); f != nil {
			return f.Name, f.Entry
		}
	}
	return "code in " + filepath.Base(at.object), 0
}

// position returns "file:line", or "".
func (p *program) position(at site) string {
	if table := p.object(at.object).table; table != nil {
		if file, line, f := table.PCToLine(at.address); f != nil {
			return fmt.Sprintf("%s:%d", path.Base(file), line)
		}
	}
	return ""
}

func (p *program) landmarks() (l landmarks, err error) {
	table := p.object(p.main).table
	for name, entry := range map[string]*site{
		timerMethod + "ResetTimer": &l.reset, timerMethod + "StartTimer": &l.start,
		timerMethod + "StopTimer": &l.stop, dumpTrigger: &l.trigger,
	} {
		if table == nil || table.LookupFunc(name) == nil {
			return l, fmt.Errorf("the test binary has no %s, by which a survey follows the timer", name)
		}
		*entry = site{p.main, table.LookupFunc(name).Entry}
	}
	return l, nil
}
