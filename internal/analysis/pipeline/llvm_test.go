package pipeline_test

import (
	"encoding/hex"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/dev/pipelinetest"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// llvm runs one of its tools on instructions that are parted by semicolons.
func llvm(t *testing.T, source, tool string, args ...string) string {
	cmd := exec.Command(testenv.Program(t, tool+"-19"), args...)
	cmd.Stdin = strings.NewReader(strings.ReplaceAll(source, ";", "\n"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

// modelled returns the cycles of a trip round some instructions.
func modelled(t *testing.T, decode instr.Decoder, encodings string, core *pipeline.Core) (cycles float64) {
	var code []pipeline.Instruction
	for i, match := range regexp.MustCompile(`encoding: \[(.*)\]`).FindAllStringSubmatch(encodings, -1) {
		bytes, _ := hex.DecodeString(strings.NewReplacer("0x", "", ",", "").Replace(match[1]))
		class, err := decode(bytes)
		if err != nil {
			t.Fatal(err)
		}
		code = append(code, pipeline.Instruction{Op: class.Flow, Executed: 1, Next: i + 1})
	}
	code[len(code)-1].Next = 0
	model := pipeline.NewModel(code, slices.Repeat([]float64{1}, len(code)), tuning.Default().Core)
	for _, c := range model.Estimate(pipeline.Scenario{Core: core, Settings: []pipeline.Setting{{}}}) {
		cycles += c.Total()
	}
	return cycles
}

func TestLoopsTakeAsLongAsLLVMSays(t *testing.T) {
	neoverse := pipelinetest.Core()
	neoverse.L1Latency, neoverse.PerCycle[record.Adds] = 4, 3
	neoverse.Cycles[record.FloatAdds.Latency()] = 2
	for _, target := range []struct {
		triple, cpu string
		decode      instr.Decoder
		core        *pipeline.Core
		loops       []string
	}{
		{"x86_64", "skylake", instr.X86, pipelinetest.Core(), []string{
			"addsd (%rax,%rcx,8),%xmm0; inc %rcx",
			"movsd (%rax,%rcx,8),%xmm1; mulsd %xmm2,%xmm1; addsd %xmm1,%xmm0; inc %rcx",
			"vfmadd231pd (%rax),%ymm2,%ymm0; vfmadd231pd 32(%rax),%ymm2,%ymm1; add $64,%rax",
			"vaddpd %ymm1,%ymm2,%ymm0; vaddpd %ymm1,%ymm2,%ymm0; vaddpd %ymm1,%ymm2,%ymm0; vaddpd %ymm1,%ymm2,%ymm0",
			"movzbl (%rsi,%rcx),%edx; xor %rdx,%rax; imul %rbx,%rax; inc %rcx",
			"imul $3,%rbx,%rax; imul $5,%rbx,%rcx; imul $7,%rbx,%rdx",
			"xor %eax,%eax; imul %rbx,%rax; xor %ecx,%ecx; imul %rbx,%rcx",
			"mov (%rax),%rax",
			"mov 8(%rbx,%rax,8),%rax; add %rcx,%rax; rol $3,%rax",
			"cmp %rax,%rbx; cmovl %rcx,%rax; add $1,%rax",
			"mov %rbx,(%rax); mov %rbx,8(%rax); mov %rbx,16(%rax); add $24,%rax",
			"sqrtsd %xmm0,%xmm0",
			"vpshufb %ymm1,%ymm2,%ymm0; vpshufb %ymm1,%ymm2,%ymm3",
		}},
		{"aarch64", "neoverse-n1", instr.ARM64, neoverse, []string{
			"ldr d1,[x0,x1,lsl #3]; fadd d0,d0,d1; fadd d0,d0,d1; add x1,x1,#1",
			"ldr x0,[x0]",
			"ldp x1,x2,[x1]; add x1,x1,x2",
			"cmp x0,x1; csel x0,x2,x0,lt; add x0,x0,#1",
			"fadd d0,d1,d2; fadd d3,d1,d2; fadd d4,d1,d2; fadd d5,d1,d2",
		}},
	} {
		for _, loop := range target.loops {
			const trips = 1000
			report := llvm(t, loop, "llvm-mca", "-mtriple="+target.triple, "-mcpu="+target.cpu, "-iterations=1000")
			theirs, _ := strconv.ParseFloat(regexp.MustCompile(`Total Cycles:\s+(\d+)`).FindStringSubmatch(report)[1], 64)
			ours := modelled(t, target.decode, llvm(t, loop, "llvm-mc", "-triple="+target.triple, "-show-encoding"),
				target.core)
			if math.Abs(ours*trips/theirs-1) > 0.1 {
				t.Errorf("%s: %.2f cycles, and llvm-mca says %.2f", loop, ours, theirs/trips)
			}
		}
	}
}
