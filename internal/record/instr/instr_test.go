package instr

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
)

// describe classes a run of instructions, and sums it up as "ops dtype bits kind; loaded stored".
func describe(t *testing.T, decode Decoder, text string) string {
	code, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	var sum Class
	for len(code) > 0 {
		c, err := decode(code)
		if err != nil {
			return err.Error()
		}
		if c.Ops > 0 {
			sum.DType, sum.VectorBits, sum.Kind = c.DType, c.VectorBits, c.Kind
		}
		sum.Ops, sum.Loaded, sum.Stored, code = sum.Ops+c.Ops, sum.Loaded+c.Loaded, sum.Stored+c.Stored, code[c.Length:]
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%d %s %d %s; %d %d", sum.Ops,
		sum.DType, sum.VectorBits, sum.Kind, sum.Loaded, sum.Stored)), " ")
}

// The bytes are llvm-mc's.
func TestClasses(t *testing.T) {
	for _, c := range []struct {
		decode           Decoder
		text, code, want string
	}{
		{X86, "movss xmm0,[rax]; mulss xmm0,xmm1; addss xmm0,[rbx]; movss [rbx],xmm0",
			"f30f1000 f30f59c1 f30f5803 f30f1103", "2 float32 0 ; 8 4"},
		{X86, "movaps xmm0,[rax]; mulps xmm0,xmm1; addps xmm0,[rbx]; movaps [rbx],xmm0",
			"0f2800 0f59c1 0f5803 0f2903", "8 float32 128 ; 32 16"},
		{X86, "vfmadd231pd ymm0,ymm1,[rax]", "c4e2f5b800", "8 float64 256 ; 32 0"},
		{X86, "vfnmadd213sd xmm0,xmm1,[rax]", "c4e2f1ad00", "2 float64 0 ; 8 0"},
		{X86, "vaddps zmm0,zmm1,[rax]", "62f174485800", "16 float32 512 ; 64 0"},
		{X86, "sqrtsd xmm0,xmm1; ucomisd xmm0,xmm1; cmpltsd xmm0,xmm1; maxsd xmm0,xmm1; divsd xmm0,xmm1",
			"f20f51c1 660f2ec1 f20fc2c101 f20f5fc1 f20f5ec1", "5 float64 0 ; 0 0"},
		{X86, "vbroadcastsd ymm0,[rax]; vmovupd [rax],ymm0; cvtsi2sd xmm0,rax; movsd [rax],xmm0; vzeroupper",
			"c4e27d1900 c5fd1100 f2480f2ac0 f20f1100 c5f877", "0 0 ; 8 40"},
		{X86, "vgatherdpd ymm0,[rax+8*xmm1],ymm2", "c4e2ed9204c8", "0 0 ; 32 0"},
		{X86, "vgatherqps xmm0,[rax+4*ymm1],xmm2", "c4e26d930488", "0 0 ; 16 0"},
		{X86, "vpgatherdd ymm0,[rax+4*ymm1],ymm2", "c4e26d900488", "0 0 ; 32 0"},
		{X86, "inc rax; add rax,8; lea rbx,[rax+1]; cmp rax,[rbx]; xor eax,eax; vxorps ymm0,ymm1,ymm1; prefetcht0 [rax]", "48ffc0 4883c008 488d5801 483b03 31c0 c5f457c1 0f1808", "0 0 ; 8 0"},
		{X86, "add [rax],rbx; imul rax,rbx; lea rax,[rax+rbx]; rol rax,3",
			"480118 480fafc3 488d0418 48c1c003", "4 int64 0 scalar; 8 8"},
		{X86, "rorx rax,[rbx+8],3; mulx rax,rbx,rcx; adox rax,[rbx]; andn eax,ebx,[rcx+4*rdx]; adcx eax,ebx",
			"c4e3fbf0430803 c4e2e3f6c1 f3480f38f603 c4e260f20491 660f38f6c3", "5 int64 0 scalar; 20 0"},
		{X86, "push rbp; pop rbp; ret", "55 5d c3", "0 0 ; 16 8"},
		{X86, "vpxor ymm0,ymm1,ymm2", "c5f5efc2", "4 int64 256 logic; 0 0"},
		{X86, "vpshufb ymm0,ymm1,ymm2", "c4e27500c2", "32 int8 256 shuffle; 0 0"},
		{X86, "vpaddd ymm0,ymm1,ymm2; vpmulld ymm0,ymm1,ymm2", "c5f5fec2 c4e27540c2", "16 int32 256 multiply_add; 0 0"},
		{X86, "aesenc xmm0,xmm1", "660f38dcc1", "2 int64 128 other; 0 0"},
		{X86, "crc32 rax,qword ptr [rbx]", "f2480f38f103", "1 int64 0 other; 8 0"},
		{X86, "vfmadd231ph zmm0,zmm1,zmm2", "62f67548b8c2", "the bytes 62 f6 75 48 b8 c2"},
		{X86, "roundsd xmm0,xmm1,1; vroundpd ymm0,[rax],1", "660f3a0bc101 c4e37d090001", "5 float64 256 ; 32 0"},
		{X86, "fld tbyte [rax]; fmul qword [rbx]; faddp; fsqrt; fxch; fabs; fucomip st,st(1); fstp tbyte [rax]; fistp dword [rax]",
			"db28 dc0b dec1 d9fa d9c9 d9e1 dfe9 db38 db18", "4 float64 0 ; 18 14"},
		{ARM64, "frintm d0,d1; frintn v0.2d,v1.2d", "2040651e 2088614e", "3 float64 128 ; 0 0"},
		{ARM64, "ldr s0,[x0]; ldr s2,[x1,x2,lsl #2]; fmadd s0,s0,s1,s2; str s0,[x1],#4",
			"000040bd 227862bc 0008011f 204400bc", "2 float32 0 ; 8 4"},
		{ARM64, "ld1 {v0.4s-v3.4s},[x0],#64; fmla v4.4s,v0.4s,v1.s[0]; st1 {v0.2d,v1.2d},[x1]",
			"0028df4c 0410814f 20ac004c", "8 float32 128 ; 64 32"},
		{ARM64, "ldp q0,q1,[x0]; fadd v0.2d,v0.2d,v1.2d; stp x0,x1,[sp,#-16]!",
			"000440ad 00d4614e e007bfa9", "2 float64 128 ; 32 16"},
		{ARM64, "ldrb w0,[x1]; ldrsw x0,[x1]; ldurh w0,[x1,#1]; ld1r {v0.4s},[x0]; ldaxr x0,[x1]; stlxr w2,x0,[x1]; ld1 {v0.s}[1],[x0]", "20004039 200080b9 20104078 00c8404d 20fc5fc8 20fc02c8 0090400d", "0 0 ; 23 8"},
		{ARM64, "add x0,x0,#1; cmp x0,x1; mov x0,x1; fmov d0,x0; eor v0.16b,v1.16b,v1.16b; nop; ret",
			"00040091 1f0001eb e00301aa 0000679e 201c216e 1f2003d5 c0035fd6", "0 0 ; 0 0"},
		{ARM64, "casal x0,x1,[x2]; casb w0,w1,[x2]; caspal x0,x1,x2,x3,[x4]",
			"41fce0c8 417ca008 82fc6048", "0 0 ; 25 25"},
		{ARM64, "swpal x0,x1,[x2]; ldaddal w0,w1,[x2]; ldclralb w0,w1,[x2]; ldapr x0,[x1]",
			"4180e0f8 4100e0b8 4110e038 20c0bff8", "0 0 ; 21 13"},
		{ARM64, "sdot v0.4s,v1.16b,v2.16b; udot v0.4s,v1.16b,v2.4b[1]",
			"2094824e 20e0a26f", "64 int8 128 multiply_add; 0 0"},
		{ARM64, "dc zva,x0; ldr x0,[x1,x2]; ldaxp x0,x1,[x2]",
			"20740bd5 206862f8 40847fc8", "0 0 ; 24 64"},
		{ARM64, "madd x0,x1,x2,x3; eor x0,x1,x2", "200c029b 200002ca", "3 int64 0 scalar; 0 0"},
		{ARM64, "fcmp d0,d1; fsqrt d0,d1; fdiv d0,d0,d1", "0020611e 20c0611e 0018611e", "3 float64 0 ; 0 0"},
		{ARM64, "eor v0.16b,v1.16b,v2.16b", "201c226e", "2 int64 128 logic; 0 0"},
		{ARM64, "tbl v0.16b,{v1.16b},v2.16b", "2000024e", "16 int8 128 shuffle; 0 0"},
		{ARM64, "mla v0.4s,v1.4s,v2.4s", "2094a24e", "8 int32 128 multiply_add; 0 0"},
	} {
		if got := describe(t, c.decode, c.code); got != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func FuzzDecoders(f *testing.F) {
	f.Add([]byte{0xc4, 0xe2, 0x75, 0xb8, 0x00})
	f.Fuzz(func(t *testing.T, code []byte) {
		for _, decode := range []Decoder{X86, ARM64} {
			if c, err := decode(code); err == nil && (c.Length < 1 || c.Ops < 0 || c.Ops > 0 && c.DType == "") {
				t.Errorf("% x gave %+v", code, c)
			}
		}
	})
}

func TestAFixedAddressIsFoundOnBothArchitectures(t *testing.T) {
	const place = 0x401234
	for _, c := range []struct {
		arch, code string
		want       uint64
	}{
		{"amd64", "\x48\x8d\x05\x10\x00\x00\x00", place + 7 + 16}, // LEA RAX, [RIP+16]
		{"amd64", "\x48\x8d\x43\x10", 0},                          // LEA RAX, [RBX+16]
		{"arm64", "\x20\x00\x00\xb0\x00\x80\x04\x91", 0x406120},   // ADRP X0, 5 pages on; ADD X0, X0, #0x120
		{"arm64", "\xe0\xff\xff\xf0\x00\x80\x04\x91", 0x400120},   // one page back
		{"arm64", "\x20\x00\x00\xb0\x21\x80\x04\x91", 0},          // the ADD is of X1
	} {
		if got, found := AddressTaken(c.arch, []byte(c.code), place); found != (c.want != 0) || found && got != c.want {
			t.Errorf("% x: got %#x, %v", c.code, got, found)
		}
	}
}
