package portaltest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// The size of a new page's window.
const (
	windowWidth  = 1440
	windowHeight = 900
)

var errNoBrowser = errors.New("no Chromium or Chrome was found; install one, or set CHROMIUM to its path")

var closeBrowser = func() {}

// browser starts the one Chromium that all tests share. chromedp turns off its sandbox only for root.
var browser = sync.OnceValues(func() (context.Context, error) {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
		allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, cancel := chromedp.NewContext(allocator)
		closeBrowser = func() {
			cancel()
			stop()
		}
		return ctx, chromedp.Do(ctx)
	}
	return nil, errNoBrowser
})

// Page is a browser window with cookies of its own. An error in its console fails the test.
type Page struct {
	// Ctx runs chromedp's own actions in the window.
	Ctx context.Context

	t      testing.TB
	portal *Portal
}

// Browse opens a window in which nobody is signed in. Without a browser the test is skipped, except under CI.
func (p *Portal) Browse() *Page {
	t := p.t
	t.Helper()
	shared, err := browser()
	if errors.Is(err, errNoBrowser) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := chromedp.NewContext(shared, chromedp.WithNewBrowserContext())
	window := &Page{Ctx: ctx, t: t, portal: p}
	var listeners sync.WaitGroup
	t.Cleanup(func() {
		if t.Failed() {
			window.saveScreenshot("failed-" + t.Name())
		}
		cancel()
		listeners.Wait()
	})
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(windowWidth, windowHeight)); err != nil {
		t.Fatal(err)
	}
	troubled := p.troubled
	messages, dialogs := chromedp.Console(ctx), chromedp.Events(ctx, page.JavascriptDialogOpening)
	listeners.Go(func() {
		for message, err := range messages {
			if err == nil && isFault(message) && (message.Source != "network" || !troubled) {
				t.Errorf("the console says: %s (%s)", message, message.URL)
			}
		}
	})
	listeners.Go(func() {
		for _, err := range dialogs {
			if err == nil {
				_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			}
		}
	})
	return window
}

// isFault leaves out refusals, lost connections and scripts that a sandbox stops, which tests cause on purpose.
func isFault(message chromedp.ConsoleMessage) bool {
	if message.Source == "network" {
		return strings.Contains(message.Text, "status of 5") ||
			strings.Contains(message.Text, "status of 404") && strings.Contains(message.URL, "/static/")
	}
	sandboxed := strings.Contains(message.Text, "frame is sandboxed")
	return message.Type == chromedp.ConsoleError && !sandboxed || message.IsException()
}

// Browse opens a window, and signs the user in.
func (u *User) Browse() *Page {
	u.portal.t.Helper()
	p := u.portal.Browse()
	p.Go("/sign-in")
	p.Fill("label=Name", u.Name)
	p.Fill("label=Password", Password)
	p.Follow("text=Sign in")
	return p
}

// Do runs actions of chromedp, which must succeed in time.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

// Resize changes the size of the window.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, height))
}

// DisableScripts turns JavaScript off for the pages that are loaded from now on.
func (p *Page) DisableScripts() {
	p.t.Helper()
	if _, err := chromedp.Call(p.Ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		p.t.Fatal(err)
	}
}

func (p *Page) setScheme(scheme string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
	if _, err := chromedp.Call(p.Ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		p.t.Fatal(err)
	}
}

// Screenshot saves the page as NAME.png and NAME-dark.png in the folder $SCREENSHOTS, if that is set.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	if os.Getenv("SCREENSHOTS") == "" {
		return
	}
	p.setScheme("dark")
	p.saveScreenshot(name + "-dark")
	p.setScheme("light")
	p.saveScreenshot(name)
}

func (p *Page) saveScreenshot(name string) {
	dir := os.Getenv("SCREENSHOTS")
	if dir == "" {
		return
	}
	ctx, cancel := context.WithTimeout(p.Ctx, patience)
	defer cancel()
	const lossless = 100
	picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(lossless))
	file := filepath.Join(dir, strings.ReplaceAll(name, "/", "-")+".png")
	if err := cmp.Or(err, os.MkdirAll(dir, 0o750), os.WriteFile(file, picture, 0o600)); err != nil {
		p.t.Error(err)
	}
}

// CheckAccessibility fails the test for each violation of WCAG 2.2 AA that axe-core
// finds, in light and in dark. It does nothing until `make generate` or `make lint` has installed axe-core.
func (p *Page) CheckAccessibility() {
	p.t.Helper()
	axe, err := os.ReadFile(filepath.Join(moduleRoot(), "static", "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		p.t.Log("accessibility is not checked:", err)
		return
	}
	p.Eval(string(axe)+";0", nil)
	for scheme, only := range map[string]string{
		"light": `{type: "tag", values: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}`,
		"dark":  `{type: "rule", values: ["color-contrast"]}`,
	} {
		p.setScheme(scheme)
		var violations []string
		p.Eval(fmt.Sprintf(`axe.run({runOnly: %s, preload: false, resultTypes: ["violations"]}).then(r => r.violations.map(v =>
			v.help + ": " + v.nodes.slice(0, 3).map(n => n.html.slice(0, 160)).join(" | ")))`, only), &violations)
		for _, violation := range violations {
			p.t.Errorf("%s, %s: %s", p.Path(), scheme, violation)
		}
	}
	p.setScheme("light")
}
