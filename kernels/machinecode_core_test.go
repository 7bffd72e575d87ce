package kernels

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// Many of these kernels leave no result by which a twin could tell how much they did.
func TestCoreKernelsHoldTheInstructionsThatTheyCount(t *testing.T) {
	// The mnemonics of each kind, on x86-64 and on arm64.
	mnemonics := map[record.Kind][2]string{
		record.Width: {"lea mov", "add ldr"}, record.Adds: {"lea", "add"},
		record.Loads: {"mov", "ldr"}, record.Stores: {"mov", "str"},
		record.VectorLoads: {"movups", "ldr"}, record.VectorStores: {"movups", "str"},
		record.Jumps: {"jmp", "b"}, record.Calls: {"call", "bl"}, record.Atomics: {"lock", "stlxr"},
		record.Multiplies: {"imul", "mul"}, record.Divides: {"div", "udiv"},
		record.FloatAdds: {"addsd", "fadd"}, record.FloatMuls: {"mulsd", "fmul"},
		record.FloatDivides: {"divsd", "fdiv"}, record.SquareRoots: {"sqrtsd", "fsqrt"},
		record.VectorAdds: {"paddd", "add"}, record.Shuffle: {"pshufb", "tbl"},
		record.Forwards: {"mov", "ldr str"}, record.FloatForwards: {"movsd", "ldr str"},
		record.Mispredict: {"jae", "b.lo"},
	}
	for i, arch := range []string{"amd64", "arm64"} {
		functions, table := disassemble(t, arch), tableOf(arch)
		for _, kind := range append(record.CoreRates(), record.CoreTimes()...) {
			k := table[slices.IndexFunc(table, func(k spec.Kernel) bool { return k.Task == task.Core(kind) })]
			wanted := strings.Fields(mnemonics[record.Kind(strings.TrimSuffix(string(kind), "_latency"))][i])
			if kind == record.VectorLoads.Latency() {
				wanted = []string{[]string{"movsd", "ldr"}[i]}
			}
			counted, want := 0, k.Work()
			for _, in := range innerLoop(t, functions[k.Name]) {
				if slices.Contains(wanted, in.mnemonic) {
					counted++
				}
			}
			if op := k.Body[0].Op; op == spec.Forward || op == spec.Branch {
				want *= 2
			} else if op == spec.Jump { // the assembler has the loop's own branch stand for the first
				want--
			}
			if counted != want {
				t.Errorf("%s/%s has %d of %s, want %d", arch, k.Name, counted, wanted, want)
			}
		}
	}
}

// By llvm-mca's models, no unit of these cores is full at the number of instructions that they decode in a cycle.
func TestTheWidthKernelIsHeldByTheWidth(t *testing.T) {
	var loop strings.Builder
	instructions := innerLoop(t, disassemble(t, "arm64")["core_width"])
	for _, in := range instructions {
		fmt.Fprintln(&loop, in.mnemonic, in.operands)
	}
	for cpu, width := range map[string]float64{"neoverse-n1": 4, "neoverse-n2": 5, "neoverse-v1": 8, "neoverse-v2": 8} {
		output := runTool(t, loop.String(), "llvm-mca-19", "-mtriple=aarch64", "-mcpu="+cpu, "-dispatch=64", "-all-views=false", "-summary-view")
		_, after, _ := strings.Cut(output, "Block RThroughput:")
		var cycles float64
		if _, err := fmt.Sscan(after, &cycles); err != nil || float64(len(instructions))/cycles < width {
			t.Errorf("the units of %s allow %.2f a cycle, and its width is %v (%v)", cpu, float64(len(instructions))/cycles, width, err)
		}
	}
}

func TestTheBranchesNeverRepeatFromCallToCall(t *testing.T) {
	for _, k := range For(Task(task.Core(record.Mispredict))) {
		loop, seen, taken := k.Bind(Memory{}), map[uintptr]bool{}, 0
		const calls = 10_000
		for range calls {
			loop.Run(1)
			seen[loop.args.Cursor], taken = true, taken+int(uint64(loop.args.Cursor)>>63)
		}
		if len(seen) != calls || taken < 0.48*calls || taken > 0.52*calls {
			t.Errorf("%d calls left %d states, and %d go one way", calls, len(seen), taken)
		}
	}
}

// Zen 5 does six plain LEAs in a cycle, and two that also have a displacement, even one of 0.
func TestNoLEAStandsForAnAddWithThreeParts(t *testing.T) {
	threeParts, seen := regexp.MustCompile(`\[(r13|rbp) \+ r|\[r\w+ \+ r\w+ [-+]`), 0
	for name, function := range disassemble(t, "amd64") {
		for _, in := range function {
			if in.mnemonic != "lea" || !strings.HasPrefix(name, "core_") && !strings.Contains(name, "int64") {
				continue
			}
			if seen++; threeParts.MatchString(in.operands) {
				t.Fatalf("%s has lea %s", name, in.operands)
			}
		}
	}
	if seen == 0 {
		t.Error("no kernel has a lea")
	}
}
