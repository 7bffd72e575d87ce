package document

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestLongListsAreWrittenAsShortOnesAre(t *testing.T) {
	type entry struct {
		Names []string `json:"names"`
	}
	data := &struct {
		Before  entry           `json:"before"`
		Entries []*entry        `json:"entries"`
		Raw     json.RawMessage `json:"raw"`
		Names   []string        `json:"names,omitempty"`
	}{
		entry{[]string{"a"}}, slices.Repeat([]*entry{{[]string{"<\n  ]"}}, nil}, 100),
		json.RawMessage(`"` + strings.Repeat("x", 200) + `"`), make([]string, 150),
	}
	var got strings.Builder
	err := (&Document{Data: func() (any, error) { return data, nil }}).WriteJSON(&got)
	if want, _ := json.MarshalIndent(data, "", "  "); err != nil || got.String() != string(want)+"\n" {
		t.Errorf("got %.300s, %v", got.String(), err)
	}
}
