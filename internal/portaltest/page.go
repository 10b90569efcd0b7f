package portaltest

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A selector, in the methods of Page, is one of these. The first visible match is taken.
//
//	.card a       CSS
//	text=Save     a link, button or other control by its text or aria-label
//	label=Name    a form control by its label
//
// The last two prefer a whole match to a partial one, and can follow CSS that says where to look: "dialog >> text=Save".

//go:embed find.js
var findFunction string

//go:embed aim.js
var aimFunction string

const (
	patience     = 30 * time.Second
	pollInterval = 15 * time.Millisecond
)

// Point is a place in the window, in CSS pixels.
type Point struct{ X, Y float64 }

func find(selector string) string { return fmt.Sprintf("(%s)(%q)", findFunction, selector) }

// Go loads a path of the portal.
func (p *Page) Go(path string) {
	p.t.Helper()
	p.Do(chromedp.Navigate(p.portal.URL + path))
}

// Reload loads the page again.
func (p *Page) Reload() {
	p.t.Helper()
	p.Go(p.Path())
}

// Path returns the path and query of the page.
func (p *Page) Path() (path string) {
	p.t.Helper()
	p.Eval(`location.pathname + location.search`, &path)
	return path
}

func (p *Page) eval(expression string, result any) error {
	ctx, cancel := context.WithTimeout(p.Ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[[]byte](expression, chromedp.EvalAwaitPromise))
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(value, result)
}

// Eval runs JavaScript, awaits it, and unless result is nil reads its value into that.
func (p *Page) Eval(expression string, result any) {
	p.t.Helper()
	if err := p.eval(expression, result); err != nil {
		p.t.Fatal(err)
	}
}

// WaitUntil waits, across loads of the page, for a JavaScript expression to be true.
func (p *Page) WaitUntil(expression string) {
	p.t.Helper()
	p.wait(expression, expression, nil)
}

func (p *Page) wait(what, expression string, result any) {
	p.t.Helper()
	poll := `(value => document.readyState === "complete" && value ? value : null)(` + expression + `)`
	var err error
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(pollInterval) {
		var value json.RawMessage
		if err = p.eval(poll, &value); err != nil || string(value) == "null" {
			continue
		}
		if result != nil {
			err = json.Unmarshal(value, result)
		}
		if err == nil {
			return
		}
	}
	var text string
	p.Eval(`document.body.innerText.slice(0, 3000)`, &text)
	p.t.Fatalf("waited in vain for %s (error: %v) on %s, which says:\n%s", what, err, p.Path(), text)
}

// Wait waits for an element to be visible.
func (p *Page) Wait(selector string) {
	p.t.Helper()
	p.wait(selector, "!!"+find(selector), nil)
}

// WaitGone waits until no such element is visible.
func (p *Page) WaitGone(selector string) {
	p.t.Helper()
	p.wait(selector+" to go", "!"+find(selector), nil)
}

// WaitText waits for the page to show a text.
func (p *Page) WaitText(text string) {
	p.t.Helper()
	p.wait(strconv.Quote(text), fmt.Sprintf(`document.body.innerText.includes(%q)`, text), nil)
}

// Text returns the text of an element.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return p.read(selector, `(e.innerText ?? e.textContent).trim()`)
}

// Value returns the value of a form control.
func (p *Page) Value(selector string) string {
	p.t.Helper()
	return p.read(selector, `e.value`)
}

func (p *Page) read(selector, expression string) string {
	p.t.Helper()
	var result [1]string
	p.wait(selector, `(e => e && [`+expression+`])(`+find(selector)+`)`, &result)
	return result[0]
}

// Count returns how many elements match a CSS selector now.
func (p *Page) Count(css string) (n int) {
	p.t.Helper()
	p.Eval(fmt.Sprintf(`document.querySelectorAll(%q).length`, css), &n)
	return n
}

// Centre returns the middle of an element, which is scrolled into view unless it is part of a drawing.
func (p *Page) Centre(selector string) Point {
	p.t.Helper()
	return p.aim(selector, false)
}

func (p *Page) aim(selector string, guard bool) (centre Point) {
	p.t.Helper()
	p.wait(selector, fmt.Sprintf("(%s)(() => %s, %t)", aimFunction, find(selector), guard), &centre)
	return centre
}

// Click clicks an element with the mouse, and tries again if that moves or is replaced under the pointer.
func (p *Page) Click(selector string, modifiers ...kb.Modifier) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(pollInterval) {
		p.ClickAt(p.aim(selector, true), modifiers...)
		// After a click that has landed, the page may be gone.
		missed := false
		if err := p.eval(`window.missedClick?.() ?? false`, &missed); err != nil || !missed {
			return
		}
	}
	p.t.Fatalf("%s on %s keeps moving, or is covered", selector, p.Path())
}

// ClickAt clicks a place with the mouse.
func (p *Page) ClickAt(at Point, modifiers ...kb.Modifier) {
	p.t.Helper()
	p.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y),
		chromedp.MouseClickXY(at.X, at.Y, chromedp.ButtonModifiers(modifiers...)))
}

// Follow clicks an element, and waits for the page that this loads.
func (p *Page) Follow(selector string) {
	p.t.Helper()
	p.Wait(selector)
	p.leave(selector, func() { p.Click(selector) })
}

// Enter presses Enter in whatever has the focus, and waits for the page that this loads.
func (p *Page) Enter() {
	p.t.Helper()
	p.leave("Enter", func() { p.Type(kb.Enter) })
}

func (p *Page) leave(how string, act func()) {
	p.t.Helper()
	p.Eval(`window.left = true`, nil)
	act()
	p.wait("the page after "+how, `!window.left`, nil)
}

// Drag presses the mouse at one place, moves it in steps, and lets go at another.
func (p *Page) Drag(from, to Point) {
	p.t.Helper()
	p.Do(chromedp.DragAndDropXY(from.X, from.Y, to.X, to.Y))
}

// Type presses keys, such as "abc" or kb.Enter, in whatever has the focus.
func (p *Page) Type(keys string, modifiers ...kb.Modifier) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// Fill clicks a field and replaces its text.
func (p *Page) Fill(selector, text string) {
	p.t.Helper()
	p.Click(selector)
	p.Eval(`document.execCommand("selectAll")`, nil)
	if text == "" {
		p.Type(kb.Backspace)
	} else if _, err := chromedp.Call(p.Ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		p.t.Fatal(err)
	}
}

// Choose picks the option of a select that has the given text or value.
func (p *Page) Choose(selector, option string) {
	p.t.Helper()
	p.wait(fmt.Sprintf("%q in %s", option, selector), fmt.Sprintf(`(e => {
		const option = [...e?.options ?? []].find(o => [o.text, o.value].includes(%q));
		if (!option || document.readyState !== "complete") return false;
		option.selected = true;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
		return true;
	})(%s)`, option, find(selector)), nil)
}

// Upload chooses a file with the given name and content in the file input that matches a CSS selector.
func (p *Page) Upload(css, name string, content []byte) {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		p.t.Fatal(err)
	}
	p.Do(chromedp.SetUploadFiles(chromedp.CSS(css), []string{path}, chromedp.NodeReady))
}
