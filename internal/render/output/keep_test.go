package output

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAMeasurementThatCannotBeSavedIsPrinted(t *testing.T) {
	var standard strings.Builder
	err := Keep(&standard, filepath.Join(t.TempDir(), "gone", "out.txt"), []byte("the text"))
	if err == nil || !strings.Contains(err.Error(), "on standard output instead") || standard.String() != "the text" {
		t.Errorf("got %v and %q", err, &standard)
	}
}
