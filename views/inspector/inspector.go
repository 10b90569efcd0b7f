// Package inspectorview shows the designer's side panel and its Form tab.
// static/ts/inspector posts their forms and applies the operations.
package inspectorview

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/designer/inspector"
	"libretto/internal/plan"
	formview "libretto/views/form"
)

// ParamEditor names the editor that a post comes from.
const ParamEditor = "_editor"

// id returns an element's id. It leaves the subject out, so that a box survives a rename with what is typed in it.
func id(parts ...string) string { return "inspect:" + url.QueryEscape(strings.Join(parts, " ")) }

// does returns the attributes by which a button applies an operation, and leads on.
func does(op *edit.Op, then *inspector.Subject) templ.Attributes {
	attributes := templ.Attributes{"type": "button", "disabled": op == nil && then == nil}
	if op != nil {
		encoded, _ := json.Marshal(op) // it holds only what was encoded before
		attributes["data-op"] = string(encoded)
	}
	if then != nil {
		attributes["data-go"] = then.Query()
	}
	return attributes
}

func renderer(e *inspector.Editor) formview.Renderer {
	return formview.Renderer{
		Prefix: id(e.ID), Focus: e.Value.State().Focus, Terse: true,
		Tools:    func(slot *form.Slot) templ.Component { return tools(e.Value, slot) },
		Function: function,
	}
}

func slotName(slot *form.Slot) string {
	if slot.IsRow() {
		return formview.Title(slot)
	}
	return slot.Field.Name
}

func functionIcon(call inspector.Call) string {
	switch call.Function {
	case "get_input":
		return "log-in"
	case "get_property":
		return "link"
	case "get_attribute":
		return "activity"
	}
	return "square-function"
}

func matchCount(s *plan.Selection) string {
	switch n := len(s.Matches); {
	case s.More:
		return fmt.Sprintf("More than %d inventory nodes match now", n)
	case n == 0:
		return "No inventory node matches now"
	case n == 1:
		return "1 inventory node matches now"
	default:
		return fmt.Sprintf("%d inventory nodes match now", n)
	}
}

// mostNamed is the number of matches, or of near misses, that are named.
const mostNamed = 5
