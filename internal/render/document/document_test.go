package document

import (
	"strings"
	"testing"
)

func TestWideCharactersLineUp(t *testing.T) {
	table := NewTable("T", Words("name"), Numbers("n"))
	table.Add("漢字の名前", "1")
	table.Add("e\u0301", "22")
	var out strings.Builder
	d := &Document{Body: func(Medium) []Block { return []Block{table} }}
	if err := d.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	if want := "T\n  name         n\n  漢字の名前   1\n  e\u0301           22\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}
