package document

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func TestTextFitsTheScreenAndLosesNothing(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		words, number := rapid.StringMatching(`[a-z界/]{1,70}( [a-z]{1,9}){0,6}`), rapid.StringMatching(`[0-9]{1,6}`)
		table := NewTable(words.Draw(t, "title"), Words("name"),
			Numbers(slices.Repeat([]string{"n"}, rapid.IntRange(1, 14).Draw(t, "numbers"))...), Words("why"))
		row := []string{words.Draw(t, "name")}
		for range len(table.Columns) - 2 {
			row = append(row, number.Draw(t, "number"))
		}
		table.Add(append(row, words.Draw(t, "why"))...)
		table.ToneLast(Bad)
		d := &Document{Summary: []string{words.Draw(t, "sentence")}, Body: func(Medium) []Block { return []Block{table} }}
		screen := Screen{Width: rapid.IntRange(30, 120).Draw(t, "width"), Color: rapid.Bool().Draw(t, "colour")}
		var out strings.Builder
		if err := screen.Write(d, &out); err != nil || strings.Contains(out.String(), "\x1b") != screen.Color {
			t.Fatalf("%v: %q", err, &out)
		}
		for line := range strings.Lines(out.String()) {
			if ansi.StringWidth(line) > screen.Width {
				t.Errorf("too wide: %q", line)
			}
		}
		for _, cell := range row[1:] {
			if !slices.Contains(strings.Fields(ansi.Strip(out.String())), cell) {
				t.Errorf("%s is not whole in\n%s", cell, &out)
			}
		}
	})
}

func TestWrappingKeepsTheSpacesOfQuotedSource(t *testing.T) {
	const text = `look at Replace(s, "  ") and   then on`
	for room, want := range map[int][]string{
		80: {text},
		29: {`look at Replace(s, "  ") and`, "then on"},
	} {
		if got := (Screen{Width: room}).wrap(text, room); !slices.Equal(got, want) {
			t.Errorf("in %d columns: got %q, want %q", room, got, want)
		}
	}
}
