package gitbench

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

func TestProseThatABenchmarkCanFindIsData(t *testing.T) {
	t.Setenv("CORPUS", "/somewhere/pages")
	for _, c := range []struct {
		code, flag, file string
		want             bool
	}{
		{`os.ReadFile("in.txt")`, "-rows=5", "p/README.md", false},
		{`os.ReadFile(*input)`, "-input=page.md", "p/page.md", true},
		{`os.ReadFile(os.Getenv("CORPUS") + name)`, "", "pages/a.md", true},
		{`os.ReadFile(os.Getenv("OTHER") + name)`, "", "pages/a.md", false},
		{`os.ReadFile(fmt.Sprintf("page%d.md", i))`, "", "p/page1.md", true},
		{`filepath.Glob("page*")`, "", "p/page1.md", true},
		{`os.ReadDir(".")`, "", "p/sub/code.go", true},
		{`os.ReadDir(".")`, "", "README.md", false},
		{`os.ReadDir("..")`, "", "README.md", true},
	} {
		dir := t.TempDir()
		testenv.WriteFiles(t, dir, map[string]string{"p.go": c.code})
		in := inputs{sources: []gotest.Source{{Dir: dir, GoFiles: []string{"p.go"}}}, isOwn: func(string) bool { return true }}
		in.findFileAccess("p", []string{c.flag})
		if in.mayRead(c.file, nil) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
