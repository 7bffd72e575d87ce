package render

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func TestPageInABrowser(t *testing.T) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.WSURLReadTimeout(time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it will not start as root otherwise
	}
	var page strings.Builder
	path := filepath.Join(t.TempDir(), "report.html")
	if err := mustView(t, hostileText(t)).WriteHTML(&page); err != nil ||
		os.WriteFile(path, []byte(page.String()), 0o666) != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer stopBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()

	var mutex sync.Mutex
	var requests, complaints []string
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, steps...); err != nil {
			t.Fatal(err)
		}
	}
	do(chromedp.EmulateViewport(375, 800))
	if err := chromedp.Listen(ctx, func(event any) {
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
	expect := func(expression, want string) {
		t.Helper()
		if got, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")")); err != nil ||
			got != want {
			t.Errorf("%s is %q, want %q: %v", expression, got, want, err)
		}
	}
	const shown = `[...document.querySelectorAll("#roofline svg")].filter(s => s.checkVisibility()).map(s => s.querySelector("text").textContent)`
	do(chromedp.Navigate("file://" + path))
	expect(shown, "Roofline: float32, single (1 core)")
	do(chromedp.Click(`label[for="roofline-0-float64"]`))
	expect(shown, "Roofline: float64, single (1 core)")
	do(chromedp.Click(`label[for="roofline-1-physical"]`))
	expect(shown, "Roofline: float64, physical (2 cores)")
	expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	expect(`document.scripts.length`, "0")

	mutex.Lock()
	defer mutex.Unlock()
	requests = slices.DeleteFunc(requests, func(url string) bool { return strings.HasPrefix(url, "data:") })
	if !slices.Equal(requests, []string{"file://" + path}) || len(complaints) > 0 {
		t.Errorf("the page requested %q and logged %q", requests, complaints)
	}
}
