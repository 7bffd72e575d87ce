package instr

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
)

func x86Code(t testing.TB, text string) []byte {
	code, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func arm64Code(words ...uint32) (code []byte) {
	for _, word := range words {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return code
}

func TestASampleLeadsToTheAddressThatItWaitedFor(t *testing.T) {
	const entry, bias = 0x1000, 0x500000
	// In the order of Linux: AX, BX, CX, DX and SI, or X0 to X4.
	registers := []uint64{0xa000, 0xb000, 3, 0xd000, 0xe000}
	for name, c := range map[string]struct {
		arch   string
		code   []byte
		sample uint64
		want   Access
	}{
		"lock xadd [rbx+8], rcx": {"amd64", x86Code(t, "f0480fc14b08 90"), 6, Access{Address: 0xb008, Offset: 8, Bytes: 8, Writes: true, Atomic: true, Adds: true}},
		"inc [rax+rcx*8]":        {"amd64", x86Code(t, "48ff04c8 90"), 4, Access{Address: 0xa018, Bytes: 8, Writes: true, Adds: true}},
		"a global":               {"amd64", x86Code(t, "8b0510000000 90"), 6, Access{Address: bias + entry + 6 + 0x10, Offset: 6 + 0x10, Bytes: 4}},
		"a load over its base":   {"amd64", x86Code(t, "488b00 90"), 3, Access{Bytes: 8}},
		"whose base was copied":  {"amd64", x86Code(t, "4889d8 488b00 90"), 6, Access{At: 3, Address: 0xb000, Bytes: 8}},
		"round a loop":           {"amd64", x86Code(t, "90 f0480fc10a ebf8"), 0, Access{At: 1, Address: 0xd000, Bytes: 8, Writes: true, Atomic: true, Adds: true}},

		"ldaddal x2, x3, [x1]":   {"arm64", arm64Code(0xf8e20023, 0xd503201f), 4, Access{Address: 0xb000, Bytes: 8, Writes: true, Atomic: true, Adds: true}},
		"casal w2, w3, [x4]":     {"arm64", arm64Code(0x88e2fc83, 0xd503201f), 4, Access{Address: 0xe000, Bytes: 4, Writes: true, Atomic: true}},
		"stlxr w5, x2, [x0]":     {"arm64", arm64Code(0xc805fc02, 0xd503201f), 4, Access{Address: 0xa000, Bytes: 8, Writes: true, Atomic: true}},
		"ldar x2, [x3]":          {"arm64", arm64Code(0xc8dffc62, 0xd503201f), 4, Access{Address: 0xd000, Bytes: 8}},
		"str x3, [x1, #16]":      {"arm64", arm64Code(0xf9000823, 0xd503201f), 4, Access{Address: 0xb010, Offset: 16, Bytes: 8, Writes: true}},
		"ldr x3, [x0, x2 lsl 3]": {"arm64", arm64Code(0xf8627803, 0xd503201f), 4, Access{Address: 0xa018, Bytes: 8}},
		"ldr x0, [x0]":           {"arm64", arm64Code(0xf9400000, 0xd503201f), 4, Access{Bytes: 8}},
		"ldr x3, [x1], #8":       {"arm64", arm64Code(0xf8408423, 0xd503201f), 4, Access{Address: 0xaff8, Bytes: 8}},
	} {
		values := ValuesFromPerf(c.arch, registers)
		accesses := DecodeFunction(c.arch, entry, c.code).AccessesAround(entry+c.sample, &values, bias)
		c.want.At, c.want.Awaited = entry+c.want.At, true
		if at := slices.IndexFunc(accesses, func(a Access) bool { return a.Awaited }); at < 0 || accesses[at] != c.want {
			t.Errorf("%s: got %+v, want %+v", name, accesses, c.want)
		}
	}
}

func TestTheStackAndAThreadsOwnStorageAreNoAccesses(t *testing.T) {
	values := ValuesFromPerf("amd64", []uint64{0xa000})
	if got := DecodeFunction("amd64", 0, x86Code(t, "48890424 64488b00 90")).AccessesAround(8, &values, 0); got != nil {
		t.Errorf("got %+v", got)
	}
}

func TestTheGoroutineIsInItsRegister(t *testing.T) {
	given := make([]uint64, 32)
	for i := range given {
		given[i] = uint64(i)
	}
	for arch, want := range map[string]uint64{"amd64": 14, "arm64": 28} {
		if values := ValuesFromPerf(arch, given); values[GoroutineRegister(arch)] != want {
			t.Errorf("%s: got %v", arch, values)
		}
	}
}

func FuzzAccessesAround(f *testing.F) {
	f.Add(x86Code(f, "90 f0480fc10a ebf8"), uint8(6), false)
	f.Add(arm64Code(0xf8e20023, 0x17ffffff), uint8(4), true)
	f.Fuzz(func(t *testing.T, code []byte, sample uint8, isARM bool) {
		arch := map[bool]string{false: "amd64", true: "arm64"}[isARM]
		awaited := slices.DeleteFunc(DecodeFunction(arch, 0, code).AccessesAround(uint64(sample), &Values{}, 0), func(a Access) bool { return !a.Awaited })
		if len(awaited) > 1 {
			t.Errorf("one sample waited for %+v", awaited)
		}
	})
}
