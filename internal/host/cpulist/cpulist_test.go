package cpulist

import (
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	if list, err := Parse("8,0-2,1\n"); err != nil || list.String() != "0-2,8" {
		t.Errorf("got %v, %v", list, err)
	}
	if list, err := ParseMask("1,00000005"); err != nil || !slices.Equal(list, List{0, 2, 32}) {
		t.Errorf("got %v, %v", list, err)
	}
	for _, bad := range []string{"3-1", "-1", "a", "0-99999999999", "0-65535,0-65535"} {
		if _, err := Parse(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("0-3,8")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (List, error){Parse, ParseMask} {
			list, _ := parse(text)
			if again, err := Parse(list.String()); err != nil || !slices.Equal(list, again) {
				t.Errorf("%v came back as %v, %v", list, again, err)
			}
		}
	})
}
