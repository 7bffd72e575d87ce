package kernels

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/testenv"
	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

type instruction struct {
	address  uint64
	code     string // hexadecimal bytes
	mnemonic string
	operands string
}

// disassemble returns each assembly kernel as linked, read by a disassembler
// that shares nothing with the generator.
func disassemble(t *testing.T, arch string, flags ...string) map[string][]instruction {
	objdump, binary := testenv.Program(t, "llvm-objdump"), filepath.Join(t.TempDir(), "kernels.test")
	testenv.Go(t, []string{"GOOS=linux", "GOARCH=" + arch}, "test", "-c", "-o", binary, "./kernels")
	var symbols []string
	const prefix, suffix = "github.com/ridgeline-go/ridgeline/kernels.", ".abi0"
	for _, k := range spec.AMD64() {
		symbols = append(symbols, prefix+k.Name+suffix)
	}
	listing, err := exec.CommandContext(t.Context(), objdump,
		append(flags, "--disassemble-symbols="+strings.Join(symbols, ","), "--no-print-imm-hex", binary)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	heading := regexp.MustCompile(`<` + prefix + `(\w+)` + suffix + `>:`)
	line := regexp.MustCompile(`^\s*([0-9a-f]+):((?: [0-9a-f]{2})+)\s+(?:\{vex\}\s+)?(\S+)\s*(.*)`)
	functions, name := map[string][]instruction{}, ""
	for text := range strings.Lines(string(listing)) {
		if m := heading.FindStringSubmatch(text); m != nil {
			name = m[1]
		} else if m := line.FindStringSubmatch(text); m != nil {
			address, _ := strconv.ParseUint(m[1], 16, 64)
			functions[name] = append(functions[name], instruction{address, strings.TrimSpace(m[2]), m[3], m[4]})
		}
	}
	return functions
}

// innerLoop returns the instructions from the first backward branch's target up to it.
func innerLoop(t *testing.T, code []instruction) []instruction {
	for end, in := range code {
		if in.mnemonic == "jne" {
			target, _ := strconv.ParseUint(strings.Fields(in.operands)[0], 0, 64)
			for start := range end {
				if code[start].address == target {
					return code[start:end]
				}
			}
		}
	}
	t.Fatal("no loop")
	return nil
}

// x86Work counts bytes moved, memory accesses and operations, from mnemonics and operands alone.
func x86Work(t *testing.T, loop []instruction) (bytes, accesses, operations int) {
	sizes := map[string]int{"qword": 8, "xmmword": 16, "ymmword": 32, "zmmword": 64}
	memory := regexp.MustCompile(`(\w+) ptr`)
	float := regexp.MustCompile(`^(fmadd231|mul|add)([ps])([sdh])$`)
	for _, in := range loop {
		name, width := strings.TrimPrefix(in.mnemonic, "v"), sizes[in.operands[:3]+"word"]
		if m := memory.FindStringSubmatch(in.operands); m != nil && !strings.HasPrefix(name, "prefetch") {
			bytes, accesses = bytes+sizes[m[1]], accesses+1
		}
		if m := float.FindStringSubmatch(name); m != nil {
			lanes := 1
			if m[2] == "p" {
				lanes = width / map[string]int{"d": 8, "s": 4, "h": 2}[m[3]]
			}
			if operations += lanes; m[1] == "fmadd231" {
				operations += lanes
			}
			continue
		}
		switch name {
		case "pdpbusd": // a multiply and an add per byte
			operations += 2 * width
		case "pmaddubsw": // a multiply per byte and an add per pair
			operations += width + width/2
		case "dpbf16ps", "pshufb":
			operations += width
		case "pmaddwd", "pmulld", "paddd": // pmaddwd multiplies by ones, so only its adds count
			operations += width / 4
		case "pxor", "pxorq":
			operations += width / 8
		case "add":
			if strings.Contains(in.operands, ", r") {
				operations++
			}
		case "mov", "movaps", "movntps", "lea", "and", "dec", "prefetcht0":
		default:
			t.Errorf("unexpected %s %s", in.mnemonic, in.operands)
		}
	}
	return bytes, accesses, operations
}

func TestDeclaredWorkMatchesMachineCode(t *testing.T) {
	functions := disassemble(t, "amd64", "--x86-asm-syntax=intel")
	for _, k := range spec.AMD64() {
		t.Run(k.Name, func(t *testing.T) {
			loop := innerLoop(t, functions[k.Name])
			bytes, accesses, operations := x86Work(t, loop)
			counted := bytes
			switch k.Shape {
			case spec.Chase:
				counted = accesses
			case spec.Arithmetic:
				if counted = operations; accesses > 0 {
					t.Errorf("the loop touches memory %d times", accesses)
				}
			case spec.Stream, spec.Walk:
			}
			if counted != k.Work() {
				t.Errorf("the loop does %d, and the table declares %d", counted, k.Work())
			}
			if loop[0].address%64 != 0 {
				t.Errorf("the loop starts at %#x, off a cache line", loop[0].address)
			}
			for _, in := range functions[k.Name] {
				if strings.HasPrefix(in.code, "62 ") && k.Width < 64 {
					t.Errorf("%s %s is encoded as EVEX, which faults without AVX-512", in.mnemonic, in.operands)
				}
				if strings.Contains(in.mnemonic, "movnt") && !k.NonTemporal {
					t.Errorf("%s bypasses the cache", in.mnemonic)
				}
			}
		})
	}
}

// The twin cannot check an instruction that this CPU lacks, so the registers in hand encodings are checked here.
func TestHandEncodingsNameTheRightRegisters(t *testing.T) {
	functions := disassemble(t, "amd64", "--x86-asm-syntax=intel")
	for _, k := range spec.AMD64() {
		if k.Shape != spec.Arithmetic || k.Body[0].Op != spec.Dot && k.Elem != spec.Float16 {
			continue
		}
		register := func(n int) string { return map[int]string{32: "ymm", 64: "zmm"}[k.Width] + strconv.Itoa(n) }
		for i, in := range innerLoop(t, functions[k.Name])[:len(k.Body)] {
			want := register(k.Body[i].Acc) + ", " + register(k.Accumulators()) + ", " + register(k.Accumulators()+1)
			if in.operands != want {
				t.Errorf("%s: %s has operands %s, want %s", k.Name, in.mnemonic, in.operands, want)
			}
		}
	}
}
