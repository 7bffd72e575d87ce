package pipeline

import (
	"math/rand/v2"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// placesOf returns the address of a loop's last instruction in each of some trips.
func placesOf(t *testing.T, seed uint64, body ...string) (places []uint64) {
	v := newValues(rand.New(rand.NewPCG(seed, 1)))
	for range 100 {
		var last step
		for _, code := range body {
			class, err := instr.Decode("amd64", []byte(code))
			if err != nil {
				t.Fatal(err)
			}
			last = v.execute(&Instruction{Op: class.Flow}, 0)
		}
		places = append(places, last.place)
	}
	return places
}

func TestASliceThatIsCutAtItsStartMovesOn(t *testing.T) {
	// For s = s[4:], Go has MOVQ CX, DX; NEGQ DX; SARQ $63, DX; ANDL $32, DX; ADDQ DX, AX. Then comes a load from AX.
	places := placesOf(t, 1, "\x48\x89\xca", "\x48\xf7\xda", "\x48\xc1\xfa\x3f", "\x83\xe2\x20", "\x48\x01\xd0", "\x48\x8b\x30")
	if step := places[99] - places[98]; step != 32 {
		t.Errorf("it moves by %d bytes", step)
	}
}

func TestARandomIndexNeverComesToRest(t *testing.T) {
	for seed := range uint64(20) {
		// IMULL SI, DI; INCL DI; ADDQ (AX)(DI*8), DX
		if places := placesOf(t, seed, "\x0f\xaf\xfe", "\xff\xc7", "\x48\x03\x14\xf8"); places[99] == places[98] {
			t.Errorf("with seed %d it stays at %#x", seed, places[99])
		}
	}
}
