package kernels

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

type instruction struct {
	address  uint64
	code     string // hexadecimal bytes
	mnemonic string
	operands string
}

// modelledSVEBytes is the length that SVE code is counted and modelled at.
const modelledSVEBytes = 32

func tableOf(arch string) []spec.Kernel {
	if arch == "arm64" {
		return spec.ARM64(modelledSVEBytes)
	}
	return spec.AMD64()
}

// disassemble returns each assembly kernel as linked, read by a disassembler
// that shares nothing with the generator.
func disassemble(t *testing.T, arch string) map[string][]instruction {
	objdump, binary := testenv.Program(t, "llvm-objdump-19"), filepath.Join(t.TempDir(), "kernels.test")
	testenv.Go(t, []string{"GOOS=linux", "GOARCH=" + arch}, "test", "-c", "-o", binary, "./kernels")
	var symbols []string
	const prefix, suffix = "github.com/ridgeline-go/ridgeline/kernels.", ".abi0"
	for _, k := range tableOf(arch) {
		symbols = append(symbols, prefix+k.Name+suffix)
	}
	listing, err := exec.CommandContext(t.Context(), objdump,
		map[string]string{"amd64": "--x86-asm-syntax=intel", "arm64": "--mattr=+all"}[arch],
		"--disassemble-symbols="+strings.Join(symbols, ","), "--no-print-imm-hex", binary).Output()
	if err != nil {
		t.Fatal(err)
	}
	heading := regexp.MustCompile(`<` + prefix + `(\w+)` + suffix + `>:`)
	line := regexp.MustCompile(`^\s*([0-9a-f]+):((?: [0-9a-f]{2,8})+)\s+(?:\{vex\}\s+)?(\S+)\s*(.*)`)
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
		if in.mnemonic == "jne" || in.mnemonic == "b.ne" {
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
		case "tdpbssd": // 16 × 16 results of 64 products
			operations += 2 * 16 * 16 * 64
		case "tdpbf16ps":
			operations += 2 * 16 * 16 * 32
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
		case "lea":
			if regexp.MustCompile(`\[r\w+ \+ r\w+\]`).MatchString(in.operands) {
				operations++
			}
		case "mov", "movaps", "movntps", "and", "dec", "prefetcht0":
		default:
			t.Errorf("unexpected %s %s", in.mnemonic, in.operands)
		}
	}
	return bytes, accesses, operations
}

// stringWork returns the bytes that a REP instruction reads and writes for each step.
func stringWork(loop []instruction) (bytes int) {
	count := 0
	for _, in := range loop {
		switch text := in.mnemonic + " " + in.operands; {
		case in.mnemonic == "imul":
			count, _ = strconv.Atoi(text[strings.LastIndex(text, " ")+1:])
		case strings.Contains(text, "stosq"):
			bytes += 8 * count
		case strings.Contains(text, "movsb"):
			bytes += 2 * count
		}
	}
	return bytes
}

// armWork counts as x86Work does.
func armWork(t *testing.T, loop []instruction) (bytes, accesses, operations int) {
	lane := regexp.MustCompile(`^[vz]\d+\.\d*([bhsd])|^([xsd])\d`)
	for _, in := range loop {
		width := map[byte]int{
			'q': 16, 'v': 16, 'z': modelledSVEBytes, '{': modelledSVEBytes,
			'x': 8, 'd': 8, 's': 4,
		}[in.operands[0]]
		lanes := 0
		if m := lane.FindStringSubmatch(in.operands); m != nil {
			lanes = width / map[string]int{"b": 1, "h": 2, "s": 4, "d": 8, "x": 8}[m[1]+m[2]]
		}
		switch in.mnemonic {
		case "ldr", "str", "stnt1d":
			bytes, accesses = bytes+width, accesses+1
		case "ldp", "stp", "stnp":
			bytes, accesses = bytes+2*width, accesses+1
		case "dc":
			bytes, accesses = bytes+spec.LineBytes, accesses+1
		case "eor":
			operations += width / 8
		case "add":
			if !strings.Contains(in.operands, "#") {
				operations++
			}
		case "subs", "and", "addvl", "prfm":
		default:
			// Operations for each lane of the result.
			perLane := map[string]int{
				"fadd": 1, "fmul": 1, "tbl": 1, "fmla": 2,
				"mla": 2, "bfdot": 4, "sdot": 8, "bfmmla": 8, "smmla": 16,
			}[in.mnemonic]
			if operations += perLane * lanes; perLane == 0 {
				t.Errorf("unexpected %s %s", in.mnemonic, in.operands)
			}
		}
	}
	return bytes, accesses, operations
}

func TestDeclaredWorkMatchesMachineCode(t *testing.T) {
	checkDeclaredWork(t, "amd64", x86Work)
	checkDeclaredWork(t, "arm64", armWork)
}

func checkDeclaredWork(t *testing.T, arch string,
	count func(*testing.T, []instruction) (bytes, accesses, operations int)) {
	functions := disassemble(t, arch)
	for _, k := range tableOf(arch) {
		if k.Shape == spec.Core {
			continue
		}
		t.Run(arch+"/"+k.Name, func(t *testing.T) {
			loop := innerLoop(t, functions[k.Name])
			var bytes, accesses, operations int
			if k.Means == spec.RepString {
				bytes = stringWork(loop)
			} else {
				bytes, accesses, operations = count(t, loop)
			}
			counted := bytes
			switch {
			case k.Shape == spec.Chase:
				counted = accesses
			case k.Computes():
				if counted = operations; bytes != k.Vectors*k.Width {
					t.Errorf("the loop moves %d bytes", bytes)
				}
				if k.Shape == spec.Stream && string(k.Task) != fmt.Sprint("intensity", 1024*operations/bytes) {
					t.Errorf("%d operations on %d bytes are not %s", operations, bytes, k.Task)
				}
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
				if regexp.MustCompile(`movnt|^stn`).MatchString(in.mnemonic) && !k.NonTemporal {
					t.Errorf("%s bypasses the cache", in.mnemonic)
				}
			}
		})
	}
}

// The twin cannot check an instruction that this CPU lacks, so the registers in hand encodings are checked here.
func TestHandEncodingsNameTheRightRegisters(t *testing.T) {
	functions := disassemble(t, "amd64")
	for _, k := range spec.AMD64() {
		if k.Shape != spec.Arithmetic ||
			k.Body[0].Op != spec.Dot && k.Body[0].Op != spec.TileMul && k.Elem != spec.Float16 {
			continue
		}
		register := func(n int) string {
			return map[int]string{32: "ymm", 64: "zmm", 1024: "tmm"}[k.Width] + strconv.Itoa(n)
		}
		for i, in := range innerLoop(t, functions[k.Name])[:len(k.Body)] {
			want := register(k.Body[i].Acc) + ", " + register(k.Accumulators()) + ", " + register(k.Accumulators()+1)
			if in.operands != want {
				t.Errorf("%s: %s has operands %s, want %s", k.Name, in.mnemonic, in.operands, want)
			}
		}
	}
}

func TestTileKernelsLeaveNoState(t *testing.T) {
	code := disassemble(t, "amd64")["amx_int8_matrix"]
	var text strings.Builder
	for _, in := range code {
		if strings.Contains(in.mnemonic, "tile") || in.mnemonic == "ret" {
			fmt.Fprintf(&text, "%s %s; ", in.mnemonic, in.operands)
		}
	}
	want := `^ldtilecfg \[rbx \+ 2048\]; tileloadd tmm0, \[rbx \+ rdx \+ 3072\]; .*tileloadd tmm7, \[rbx \+ rdx \+ 1024\]; ` +
		`tilestored \[rbx \+ rdx\], tmm0; .*tilestored \[rbx \+ rdx \+ 5120\], tmm5; tilerelease ; ret ; $`
	if got := strings.ReplaceAll(text.String(), "zmmword ptr ", ""); !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("got %s", got)
	}
}

// Every arm64 word has its spelling beside it, which a real assembler must turn into that word.
func TestArmWordsAssemble(t *testing.T) {
	source := append(testenv.Read(t, "generated_arm64.s"), testenv.Read(t, "native_arm64.s")...)
	words := regexp.MustCompile(`WORD \$0x(\w+) // (.*)`).FindAllSubmatch(source, -1)
	var input strings.Builder
	for _, word := range words {
		fmt.Fprintf(&input, "%s\n", word[2])
	}
	output := runTool(t, input.String(), "llvm-mc-19", "-triple=aarch64",
		"-mattr=+sve,+bf16,+i8mm,+dotprod,+fullfp16", "-show-encoding")
	encodings := regexp.MustCompile(`encoding: \[0x(..),0x(..),0x(..),0x(..)\]`).FindAllStringSubmatch(output, -1)
	if len(encodings) != len(words) || len(words) != strings.Count(string(source), "WORD") {
		t.Fatalf("%d words gave %d encodings", len(words), len(encodings))
	}
	for i, e := range encodings {
		if want := strings.ToUpper(e[4] + e[3] + e[2] + e[1]); want != string(words[i][1]) {
			t.Errorf("%s is %s, not %s", words[i][2], want, words[i][1])
		}
	}
}

func runTool(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.1000s", program, err, output)
	}
	return string(output)
}
