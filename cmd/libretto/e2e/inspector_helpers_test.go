package e2e

import (
	"fmt"

	"github.com/chromedp/chromedp/kb"
)

// shows waits for the inspector to have turned to a subject.
func (c *canvasPage) shows(title string) {
	c.t.Helper()
	c.WaitUntil(fmt.Sprintf(`document.querySelector("#inspector .inspector:not([inert]) h2")?.textContent === %q`, title))
}

func (c *canvasPage) selects(node string) {
	c.t.Helper()
	c.ClickAt(c.grip(node))
	c.shows(node)
}

// settle waits until the inspector has done all that was asked of it, and has stopped moving.
func (c *canvasPage) settle() {
	c.t.Helper()
	c.waitSaved()
	c.WaitUntil(`!document.querySelector("#inspector").ariaBusy`)
}

func (c *canvasPage) press(text string) {
	c.t.Helper()
	c.settle()
	c.Click("#inspector >> text=" + text)
}

func (c *canvasPage) unfold(section string) {
	c.t.Helper()
	c.settle()
	c.Click("#inspector details:not([open]) >> text=" + section)
}

func (c *canvasPage) enter(label, text string) {
	c.t.Helper()
	c.settle()
	c.Fill("#inspector >> label="+label, text)
	c.Type(kb.Enter)
}

func (c *canvasPage) choose(label, option string) {
	c.t.Helper()
	c.settle()
	c.Choose("#inspector >> label="+label, option)
}

// add gives a name to a new input, output or the like, and waits for its sheet.
func (c *canvasPage) add(what, name string) {
	c.t.Helper()
	c.press("Add " + what)
	c.Type(name + kb.Enter)
	c.settle()
}
