package explain

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

var search = flag.Bool("search", false, "rewrite constants.json") //nolint:gochecknoglobals // a flag of the test binary

// changes returns the parameters with each constant halved, and with each doubled, by names such as "Fit.Skid*2".
func changes() map[string]*tuning.Parameters {
	all := map[string]*tuning.Parameters{}
	for _, step := range reflect.VisibleFields(reflect.TypeFor[tuning.Parameters]()) {
		for _, constant := range reflect.VisibleFields(step.Type) {
			for _, factor := range []float64{0.5, 2} {
				tuned := tuning.Default()
				if value := reflect.ValueOf(tuned).Elem().FieldByName(step.Name).FieldByName(constant.Name); value.CanInt() {
					value.SetInt(int64(float64(value.Int()) * factor))
				} else {
					value.SetFloat(value.Float() * factor)
				}
				all[fmt.Sprint(step.Name, ".", constant.Name, "*", factor)] = tuned
			}
		}
	}
	return all
}

// constants.json names, for each change, a recording whose golden it breaks.
func TestAChangedConstantBreaksAGolden(t *testing.T) {
	all, path := recordings(t), filepath.Join("testdata", "constants.json")
	var listed map[string]string
	if err := json.Unmarshal(testenv.Read(t, path), &listed); err != nil {
		t.Fatal(err)
	}
	found := map[string]*string{}
	t.Run("each", func(t *testing.T) {
		for change, tuned := range changes() {
			shownBy := listed[change]
			found[change] = &shownBy
			t.Run(change, func(t *testing.T) {
				t.Parallel()
				shows := func(name string) bool {
					return all[name] != nil && outline(t, all[name], tuned) != string(testenv.Read(t, goldenOf(name)))
				}
				if shows(shownBy) {
					return
				}
				if !*search {
					t.Fatalf("%q does not show it; run the test with -search", shownBy)
				}
				names := slices.Sorted(maps.Keys(all))
				i := slices.IndexFunc(names, shows)
				if i < 0 {
					t.Fatal("nothing shows it: add a recording or a situation that does, or delete the constant")
				}
				shownBy = names[i]
			})
		}
	})
	if *search {
		text, err := json.MarshalIndent(found, "", "\t")
		if err != nil {
			t.Fatal(err)
		}
		testenv.WriteFiles(t, ".", map[string]string{path: string(text) + "\n"})
	}
}
