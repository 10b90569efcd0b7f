package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"libretto/designer"
	"libretto/internal/auth"
	"libretto/internal/portaltest"
	"libretto/internal/tosca"
)

// canvasPage is one person's browser on the designer page of a draft.
type canvasPage struct {
	*portaltest.Page
	t    testing.TB
	user *portaltest.User
	id   string
}

func blankTemplate() []byte {
	bundle := designer.Blank("Web shop", tosca.V20)
	return bundle.Files[bundle.Entry]
}

// startDesigning starts a portal, and opens a new draft of the template in it.
func startDesigning(t testing.TB, template any) (*portaltest.Portal, *canvasPage) {
	t.Helper()
	portal := portaltest.Start(t)
	dana := portal.AddUser("dana", auth.Designer)
	c := &canvasPage{Page: dana.Browse(), t: t, user: dana}
	c.openNew(template)
	return portal, c
}

func (c *canvasPage) openNew(template any) {
	c.t.Helper()
	c.open(c.user.Create("/api/v1/drafts", template))
}

func (c *canvasPage) open(id string) {
	c.t.Helper()
	c.id = id
	c.Go("/drafts/" + id)
	c.waitSaved()
	c.Wait(".palette-entry")
}

// join opens the same draft as someone else.
func (c *canvasPage) join(portal *portaltest.Portal, name string) *canvasPage {
	c.t.Helper()
	user := portal.AddUser(name, auth.Designer)
	other := &canvasPage{Page: user.Browse(), t: c.t, user: user}
	other.open(c.id)
	return other
}

// waitSaved waits until the server has everything, and the page has drawn its answer.
// What is dropped stays on the pointer's layer until the server has judged it.
func (c *canvasPage) waitSaved() {
	c.t.Helper()
	c.WaitUntil(`document.querySelector("#status").dataset.state === "saved" && !document.querySelector("#lifted > *, #wire > *, .palette-ghost, #palette-list[aria-busy]")`)
	c.Eval(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`, nil)
}

func (c *canvasPage) source() string {
	c.t.Helper()
	c.waitSaved()
	_, text := c.user.Do(http.MethodGet, "/api/v1/drafts/"+c.id+"/source", nil)
	return string(text)
}

func (c *canvasPage) wantSource(parts ...string) {
	c.t.Helper()
	source := c.source()
	for _, part := range parts {
		if !strings.Contains(source, part) {
			c.t.Fatalf("the source lacks %q:\n%s", part, source)
		}
	}
}

// Type sends each key as one press with its text, as a keyboard does, so that a page can keep the key from typing.
func (c *canvasPage) Type(keys string, modifiers ...kb.Modifier) {
	c.t.Helper()
	if len(modifiers) > 0 {
		c.Page.Type(keys, modifiers...)
		return
	}
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(c.Ctx, input.DispatchKeyEvent, *event); err != nil {
				c.t.Fatal(err)
			}
		}
	}
}

func card(name string) string { return fmt.Sprintf(`#cards [data-node=%q]`, name) }

// grip is a place on a card's own header.
func (c *canvasPage) grip(name string) portaltest.Point {
	c.t.Helper()
	c.Wait(card(name))
	c.waitSaved()
	return c.Centre(card(name) + " > .node-tile")
}

// place is the card's corner in the picture.
func (c *canvasPage) place(name string) (at portaltest.Point) {
	c.t.Helper()
	c.Wait(card(name))
	c.waitSaved()
	c.Eval(fmt.Sprintf(`(m => ({x: m.e, y: m.f}))(document.querySelector(%q).transform.baseVal[0].matrix)`, card(name)), &at)
	return at
}

// spot is a place on the canvas, in fractions of its size.
func (c *canvasPage) spot(x, y float64) (at portaltest.Point) {
	c.t.Helper()
	c.Eval(fmt.Sprintf(`(b => ({x: b.x + b.width * %v, y: b.y + b.height * %v}))(document.querySelector("#canvas").getBoundingClientRect())`, x, y), &at)
	return at
}

func beside(p portaltest.Point, x, y float64) portaltest.Point {
	return portaltest.Point{X: p.X + x, Y: p.Y + y}
}

// hold presses the mouse and moves it, and returns the function that lets go somewhere.
func (c *canvasPage) hold(from, to portaltest.Point) (release func(at portaltest.Point)) {
	c.t.Helper()
	c.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, from.X, from.Y),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, from.X, from.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	c.moveHeld(beside(from, 5, 5))
	c.moveHeld(to)
	return func(at portaltest.Point) {
		c.t.Helper()
		c.moveHeld(at)
		c.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
}

func (c *canvasPage) moveHeld(to portaltest.Point) {
	c.t.Helper()
	c.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, to.X, to.Y, chromedp.ButtonLeft))
}

func (c *canvasPage) wheel(at portaltest.Point, x, y float64, modifier kb.Modifier) {
	c.t.Helper()
	const hair = 1e-6 // a delta of zero is left out of the message, which Chromium then refuses
	event := input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: x + hair, DeltaY: y + hair, Modifiers: int64(modifier),
	}
	if _, err := chromedp.Call(c.Ctx, input.DispatchMouseEvent, event); err != nil {
		c.t.Fatal(err)
	}
}

// dragIn drags a type from the palette to a place, and names the new node.
func (c *canvasPage) dragIn(typ string, to portaltest.Point, name string) {
	c.t.Helper()
	c.waitSaved()
	cards := c.Count("#cards > *")
	c.Drag(c.Centre(fmt.Sprintf(`.palette-entry[data-type=%q]`, typ)), to)
	c.waitCards(cards + 1)
	c.rename(name)
}

func (c *canvasPage) waitCards(count int) {
	c.t.Helper()
	c.WaitUntil(fmt.Sprintf(`document.querySelectorAll("#cards > *").length === %d`, count))
	c.waitSaved()
}

func (c *canvasPage) rename(name string) {
	c.t.Helper()
	c.Type(kb.F2)
	c.answer(name)
	c.Wait(card(name))
	c.WaitGone(".chooser")
}

// answer types into the picker that is about to open, and takes its first choice.
func (c *canvasPage) answer(text string) {
	c.t.Helper()
	c.WaitUntil(`document.activeElement.matches(".chooser-input")`)
	c.Type(text + kb.Enter)
}

// command runs a command from the command palette.
func (c *canvasPage) command(label string) {
	c.t.Helper()
	c.Type("k", kb.ModifierCtrl)
	c.answer(label)
}
