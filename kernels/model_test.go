package kernels

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// TestModelledThroughput holds the loops that cannot be timed here to nine
// tenths of what llvm-mca's model of a core allows for their working
// instructions alone, with no dependencies and no loop around them.
func TestModelledThroughput(t *testing.T) {
	const iterations = 200
	functions := map[string]map[string][]instruction{"amd64": disassemble(t, "amd64"), "arm64": disassemble(t, "arm64")}
	for _, model := range []struct {
		arch, cpu string
		features  []spec.Feature
	}{
		{"arm64", "neoverse-n1", []spec.Feature{spec.FP16, spec.DotProd}},
		{"arm64", "neoverse-v1",
			[]spec.Feature{spec.FP16, spec.DotProd, spec.I8MM, spec.BF16, spec.SVE, spec.SVEI8MM, spec.SVEBF16}},
		{"arm64", "neoverse-n2",
			[]spec.Feature{spec.FP16, spec.DotProd, spec.I8MM, spec.BF16, spec.SVE, spec.SVEI8MM, spec.SVEBF16}},
		{"arm64", "neoverse-v2",
			[]spec.Feature{spec.FP16, spec.DotProd, spec.I8MM, spec.BF16, spec.SVE, spec.SVEI8MM, spec.SVEBF16}},
		{"arm64", "apple-m1", []spec.Feature{spec.FP16, spec.DotProd}},
		{"amd64", "sapphirerapids",
			[]spec.Feature{spec.AVX512F, spec.AVX512DQ, spec.AVX512VNNI, spec.AVX512BF16, spec.AVX512FP16}},
	} {
		var input strings.Builder
		var names []string
		for _, k := range tableOf(model.arch) {
			isPeak := string(k.Task) == string(k.Elem) || strings.HasSuffix(string(k.Task), "/matrix") ||
				strings.HasSuffix(k.Name, "read_x1") || strings.HasSuffix(k.Name, "write_x1")
			if !isPeak || model.arch == "amd64" && k.Width < 64 || slices.ContainsFunc(k.Needs,
				func(f spec.Feature) bool { return !slices.Contains(model.features, f) }) {
				continue
			}
			names = append(names, k.Name)
			var whole, working string
			for _, in := range innerLoop(t, functions[model.arch][k.Name]) {
				line := in.mnemonic + " " + in.operands + "\n"
				if whole += line; !slices.Contains([]string{"add", "addvl", "subs", "dec"}, in.mnemonic) {
					working += line
				}
			}
			branch := map[string]string{"amd64": "jne again", "arm64": "b.ne ."}[model.arch]
			fmt.Fprintf(&input, "# LLVM-MCA-BEGIN\n%s%s\n# LLVM-MCA-END\n# LLVM-MCA-BEGIN\n%s# LLVM-MCA-END\n",
				whole, branch, working)
		}
		prelude := map[string]string{"amd64": ".intel_syntax noprefix\n"}[model.arch]
		output := runTool(t, prelude+input.String(), "llvm-mca-19",
			"-mtriple="+map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[model.arch],
			"-mcpu="+model.cpu, fmt.Sprint("-iterations=", iterations), "-all-views=false", "-summary-view")
		regions := regexp.MustCompile(`(?s)Total Cycles: +(\d+).*?Block RThroughput: ([\d.]+)`).FindAllStringSubmatch(output, -1)
		for i, name := range names {
			cycles, _ := strconv.ParseFloat(regions[2*i][1], 64)
			least, _ := strconv.ParseFloat(regions[2*i+1][2], 64)
			share := least * iterations / cycles
			if t.Logf("%s %s: %.0f%%", model.cpu, name, 100*share); share < 0.9 {
				t.Errorf("%s reaches %.0f%% of the modelled peak of %s", name, 100*share, model.cpu)
			}
		}
	}
}
