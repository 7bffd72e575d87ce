package bytesize

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{
		"512": 512, "32K": 32 * KiB, "1.5 MiB": 1536 * KiB, "2gb": 2e9, "1Gi": GiB, "7B": 7,
		"": 0, "0": 0, "-1M": 0, "M": 0, "1ib": 0, "1bb": 0, "NaN": 0, "inf": 0, "1e30": 0, "1,5M": 0,
	} {
		if got, err := Parse(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("5118K")
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := Parse(text); err == nil && n < 1<<50 {
			if again, err := Parse(Flag(n)); err != nil || again < n {
				t.Errorf("%d became %s", n, Flag(n))
			}
		}
	})
}

func TestRough(t *testing.T) {
	for n, want := range map[int64]string{512 * KiB: "512 KiB", 887 * KiB: "890 KiB", 1020 * KiB: "1 MiB", 1000 * KiB: "0.98 MiB", 1400 * KiB: "1.4 MiB"} {
		if got := Rough(n); got != want {
			t.Errorf("Rough(%d) = %q, want %q", n, got, want)
		}
	}
}
