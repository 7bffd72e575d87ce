package render

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// browser is one tab.
type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.WSURLReadTimeout(time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		cancel()
	})
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// open also leaves the page among any pictures.
func (b browser) open(name string, doc *document.Document) (url string) {
	var page bytes.Buffer
	path := filepath.Join(b.TempDir(), name+".html")
	if *pictures != "" {
		path = filepath.Join(*pictures, name+".html")
	}
	if err := doc.WriteHTML(&page); err != nil || os.WriteFile(path, page.Bytes(), 0o666) != nil {
		b.Fatal(err)
	}
	b.do(chromedp.Navigate("file://" + path))
	return "file://" + path
}

func (b browser) expect(what, expression, want string) {
	b.Helper()
	if got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")); err != nil || got != want {
		b.Errorf("%s: got %.300q, want %q: %v", what, got, want, err)
	}
}

func (b browser) useMedium(medium string) {
	b.Helper()
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Media: medium}); err != nil {
		b.Fatal(err)
	}
}

// shown is the start of an expression over the elements that can be seen.
func shown(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())`, selector)
}

func shownRooflines() string {
	return shown("#roofline svg") + `.map(s => s.querySelector("text").textContent).join(";")`
}

func TestAPageNeedsNothingElse(t *testing.T) {
	b := newBrowser(t)
	var mutex sync.Mutex
	var requests, complaints []string
	b.do(chromedp.EmulateViewport(375, 800))
	if err := chromedp.Listen(b.ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			requests = append(requests, e.Request.URL)
		case *log.EventEntryAdded:
			complaints = append(complaints, e.Entry.Text)
		case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled:
			complaints = append(complaints, "a script ran")
		}
	}); err != nil {
		t.Fatal(err)
	}
	url := b.open("hostile", mustView(t, hostileText(t)))
	b.expect("the width", `document.documentElement.scrollWidth <= innerWidth`, "true")
	b.expect("scripts", `document.scripts.length`, "0")

	mutex.Lock()
	defer mutex.Unlock()
	requests = slices.DeleteFunc(requests, func(url string) bool { return strings.HasPrefix(url, "data:") })
	if !slices.Equal(requests, []string{url}) || len(complaints) > 0 {
		t.Errorf("the page requested %q and logged %q", requests, complaints)
	}
}

func manyWorkloads(t *testing.T, slower float64) []byte {
	text := synthetic.Text(t, synthetic.Server(4), measure.Options{}, 1)
	for i := range 50 {
		dtype, nanos := []string{"float32", "float64", "int64"}[i%3], 1000*float64(1+i)
		for sample := range 10 {
			text = fmt.Appendf(text,
				"BenchmarkTransformWithAVeryLongName/layout=interleaved/size=%d-4 1 %g ns/op %d %s-ops/op %d RAM-B/op\n",
				i, nanos*(1+float64(sample)/100+slower*float64(i%4)), 3000+900*i, dtype, 500+i*i*3)
		}
	}
	return append(text, "PASS\n"...)
}

func testPages(t *testing.T) map[string]*document.Document {
	comparison := func(before, after []byte) *document.Document {
		return Comparison(compare.New([]*compare.Side{
			{Label: "results/2026-12-01/main-before-the-change.txt", Result: synthetic.Analyse(t, before)},
			{Label: "results/2026-12-02/branch-with-the-change.txt", Result: synthetic.Analyse(t, after)},
		}, nil))
	}
	texts := testTexts(t)
	return map[string]*document.Document{
		"laptop":  mustView(t, texts["laptop"]),
		"server":  mustView(t, texts["server"]),
		"fifty":   mustView(t, manyWorkloads(t, 0)),
		"survey":  mustView(t, testenv.Read(t, "../../report/testdata/v1-causes/survey.txt")),
		"commits": comparison(manyWorkloads(t, 0), manyWorkloads(t, 0.1)),
		"hosts":   comparison(texts["laptop"], texts["server"]),
	}
}

func TestNothingIsClippedOnADesktopAPhoneOrPaper(t *testing.T) {
	const (
		text     = `.map(e => e.textContent.trim().slice(0, 40))`
		outside  = `.filter(e => e.getBoundingClientRect().right > document.body.getBoundingClientRect().right + 1)` + text
		scrolled = `.filter(e => e.scrollWidth > e.clientWidth + 1)` + text
		broken   = `.filter(e => { const r = new Range(); r.selectNodeContents(e)
			return new Set([...r.getClientRects()].map(box => Math.round(box.bottom))).size > 1 })` + text
		cutOff = `.filter(e => { const t = e.getBoundingClientRect(), s = e.ownerSVGElement.getBoundingClientRect()
			return t.right > s.right + 1 || t.left < s.left - 1 })` + text
		a4 = 718 // pixels within the margins
	)
	b := newBrowser(t)
	for name, doc := range testPages(t) {
		b.open(name, doc)
		b.expect(name+", opening all", `document.querySelectorAll("details").forEach(d => d.open = true)`, "undefined")
		b.expect(name+", a browser without our font",
			`document.querySelectorAll("svg text").forEach(e => e.style.fontFamily = "monospace")`, "undefined")
		b.expect(name+", dead links",
			`[...document.querySelectorAll("a")].map(a => a.getAttribute("href")).filter(h => !document.querySelector(h))`,
			"")
		for _, width := range []int64{1280, 390, a4} {
			what, medium, whole := fmt.Sprint(name, " at ", width), "screen", ".scroll"
			switch width {
			case a4:
				medium, whole = "print", ".scroll:not(*)"
				b.useMedium(medium)
			case 390: // a table of reference may scroll
				whole = ".scroll:has(.stacks)"
			}
			b.useMedium(medium)
			b.do(chromedp.EmulateViewport(width, 800))
			b.expect(what+", the page", `document.documentElement.scrollWidth <= innerWidth`, "true")
			b.expect(what+", outside the page", shown("svg, li, p, h3, .card, .stacks td")+outside, "")
			b.expect(what+", tables that scroll", shown(whole)+scrolled, "")
			b.expect(what+", labels that are cut off", shown("svg text")+cutOff, "")
			b.expect(what+", positions on two lines", shown(".whole")+broken, "")
			if width != 390 {
				b.expect(what+", tables", shown("table")+outside, "")
				b.expect(what+", numbers on two lines", shown("td.n")+broken, "")
			}
		}
	}
}

func TestAWorkloadAndItsDotLeadToEachOther(t *testing.T) {
	const withDots = "Roofline: float32, single (1 core), quiet;Roofline: float64, single (1 core), quiet;Roofline: int64, single (1 core), quiet"
	b := newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 800))
	b.open("fifty", mustView(t, manyWorkloads(t, 0)))
	b.expect("on the first screen", `document.querySelector("#code a").getBoundingClientRect().bottom < innerHeight`,
		"true")
	b.expect("the first view", shownRooflines(), "Roofline: float32, single (1 core), quiet")
	b.do(chromedp.Click(`#roofline .first a[href="#dots-int8-single"]`))
	b.expect("focusing a switch", `document.querySelector(':target a[href="#dots-int8-physical"]').focus()`, "undefined")
	b.do(chromedp.KeyEvent("\r"))
	b.expect("another view, by keyboard", shownRooflines(), "Roofline: int8, physical (4 cores), delivered")
	b.expect("its switches", shown("#roofline [aria-current]")+`.map(a => a.textContent)`, "int8,physical")
	b.expect("leaving it", `location.hash = "code"`, "code")
	b.useMedium("print")
	b.expect("the views in print", shownRooflines(), withDots)
	b.useMedium("screen")

	b.expect("a folded workload", shown("#workload9")+".length", "0")
	b.expect("clicking its dot",
		`document.querySelector('.wide a[href="#workload9"]').dispatchEvent(new MouseEvent("click"))`, "true")
	b.do(chromedp.Click(`#workload9 .onward a`))
	b.expect("the way back", `document.querySelectorAll(':target .wide a[href="#workload9"]').length`, "1")
}

func TestAComparisonIsShortOnPaperAndWholeOnAPhone(t *testing.T) {
	const a4Width, a4Height, mostPages = 718, 1047, 6
	b, pages := newBrowser(t), testPages(t)
	for _, name := range []string{"commits", "hosts"} {
		b.open(name, pages[name])
		b.useMedium("screen")
		b.do(chromedp.EmulateViewport(390, 800))
		b.expect(name+", labels with a piece cut out", shown("#changes svg text")+`.map(e => e.textContent).filter(s => s.includes("…"))`, "")
		b.useMedium("print")
		b.do(chromedp.EmulateViewport(a4Width, a4Height))
		b.expect(name+", on paper", fmt.Sprintf(`document.body.scrollHeight < %d`, mostPages*a4Height), "true")
	}
}

func TestADotsNameIsALink(t *testing.T) {
	b := newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 800))
	text := append(synthetic.Text(t, synthetic.Server(4), measure.Options{}, 1),
		"BenchmarkDot-4 1 900 ns/op 2000 float32-ops/op 8000 RAM-B/op\nBenchmarkBare-4 1 900 ns/op 2000 float32-ops/op\nPASS\n"...)
	b.open("dot", mustView(t, text))
	b.expect("what lies on its name", `(name => { name.scrollIntoView(); const r = name.getBoundingClientRect()
		return document.elementFromPoint(r.x + r.width/2, r.y + r.height/2).closest("a") != null
	})(`+shown("#roofline text")+`.find(e => e.textContent.endsWith(" Dot")))`, "true")
	b.expect("the one without a dot", `document.body.textContent.includes("no dot on the roofline, since the bytes that it moves are not known")`, "true")
}
