package web

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/catalog/form"
	"libretto/catalog/inventory"
	"libretto/internal/auth"
	"libretto/internal/fault"
	inventoryview "libretto/views/inventory"
	"libretto/views/ui"
)

func (s *Server) inventoryRoutes() {
	s.get("/inventory", auth.Designer, s.listInventory)
	s.get("/inventory/new", auth.Admin, func(c echo.Context) error { return s.pickKind(c, nil) })
	s.post("/inventory/new", auth.Admin, s.registerFile)
	s.form("/inventory/register", auth.Admin, s.registerNode)
	s.get("/inventory/:id", auth.Designer, func(c echo.Context) error { return s.showNode(c, nil) })
	s.form("/inventory/:id/edit", auth.Admin, s.editNode)
	s.post("/inventory/:id/sharing", auth.Admin, s.shareNode)
	s.post("/inventory/:id/remove", auth.Admin, s.unregisterNode)
	s.inventoryAPI()
}

func (s *Server) listInventory(c echo.Context) error {
	ctx, actor := caller(c)
	filter, err := fromQuery[inventory.Filter](c)
	if err != nil {
		return err
	}
	page, next, err := s.inventory.List(ctx, actor, filter)
	if err != nil {
		return err
	}
	return render(c, inventoryview.List(filter, page, next))
}

func (s *Server) showNode(c echo.Context, refusal error) error {
	ctx, actor := caller(c)
	node, err := s.inventory.Node(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	return renderRefusal(c, refusal, inventoryview.Node(node, refusal))
}

func (s *Server) pickKind(c echo.Context, refusal error) error {
	ctx, actor := caller(c)
	entries, err := s.library.Entries(ctx, actor)
	if err != nil {
		return err
	}
	types, err := s.inventory.Types(ctx, actor, c.FormValue("library"))
	if err != nil {
		refusal = err
	}
	p := inventoryview.Picker{Libraries: []ui.Option{{Label: "Simple Profile"}}, Form: submitted(c, refusal)}
	for _, entry := range entries {
		p.Libraries = append(p.Libraries, ui.Option{Value: entry.Name, Label: entry.Name})
	}
	for _, t := range types {
		p.Types = append(p.Types, ui.Option{Value: t.Name, Label: t.Name})
	}
	slices.SortFunc(p.Types, func(a, b ui.Option) int { return strings.Compare(a.Label, b.Label) })
	if p.Teams, err = s.accounts.TeamsFor(ctx, actor); err != nil {
		return err
	}
	return renderRefusal(c, refusal, inventoryview.Pick(p))
}

func ownerIn(c echo.Context) inventory.Owner {
	return inventory.Owner{Team: c.FormValue("team"), Shared: c.FormValue("shared") == "true"}
}

func (s *Server) registerFile(c echo.Context) error {
	ctx, actor := caller(c)
	name, data, err := requiredFile(c, "file")
	if err != nil {
		return s.pickKind(c, err)
	}
	ids, err := s.inventory.RegisterFile(ctx, actor, ownerIn(c), name, data)
	if err != nil {
		return s.pickKind(c, err)
	}
	return redirect(c, "/inventory?registered=true", "Registered "+ui.Count(len(ids), "node.", "nodes."))
}

func (s *Server) registerNode(c echo.Context) error {
	ctx, actor := caller(c)
	kind, err := s.inventory.Kind(ctx, actor, c.QueryParam("library"), c.QueryParam("type"))
	if err != nil {
		return s.pickKind(c, err)
	}
	action := "/inventory/register?" + url.Values{"library": {kind.Library}, "type": {kind.Name}}.Encode()
	return s.describeNode(c, inventoryview.Editor{Title: "Register a resource", Action: action, Cancel: "/inventory", Kind: kind}, nil)
}

func (s *Server) editNode(c echo.Context) error {
	ctx, actor := caller(c)
	node, err := s.inventory.Node(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	kind, err := s.inventory.Kind(ctx, actor, node.Library, node.Type)
	if fault.Is(err, fault.Invalid) {
		return s.showNode(c, fault.New(fault.Conflict, "There is no form for this node's type. To change the node, register its file again."))
	} else if err != nil {
		return err
	}
	link := inventory.Link(node.ID)
	own := ui.Form{Values: url.Values{"name": {node.Name}, "team": {node.Team.ID}, "shared": {strconv.FormatBool(node.Shared)}}}
	return s.describeNode(c, inventoryview.Editor{Title: "Edit " + node.Name, Action: link + "/edit", Cancel: link, Kind: kind, Own: own}, node)
}

// describeNode serves the form of a registered node, which is nil for a new one.
func (s *Server) describeNode(c echo.Context, e inventoryview.Editor, node *inventory.Node) error {
	ctx, actor := caller(c)
	r := inventory.Registration{Name: c.FormValue("name"), Owner: ownerIn(c), Kind: e.Kind}
	var start form.Options
	var err error
	if e.Teams, err = s.accounts.TeamsFor(ctx, actor); err != nil {
		return err
	}
	if node != nil {
		if r.ID = node.ID; !slices.Contains(e.Teams, node.Team) {
			e.Teams = append(e.Teams, node.Team)
		}
		if start.Previous, err = s.inventory.FormValues(ctx, actor, node.ID); err != nil {
			return err
		}
	}
	state, done, err := s.formState(c, e.Kind.Form, start)
	if done || err != nil {
		return err
	}
	if e.State = state; c.Request().Method != http.MethodPost {
		return render(c, inventoryview.Edit(e))
	}
	if e.Own = submitted(c, nil); state.Acted {
		return render(c, inventoryview.Edit(e))
	}
	if r.Values, err = state.Check(); err != nil {
		e.Own.Err = inventory.CheckName(r.Name)
		return renderRefusal(c, err, inventoryview.Edit(e))
	}
	id, err := s.inventory.Register(ctx, actor, r)
	if e.Own.Err = err; err != nil {
		return renderRefusal(c, err, inventoryview.Edit(e))
	}
	return redirect(c, inventory.Link(id), "Saved.")
}

func (s *Server) shareNode(c echo.Context) error {
	ctx, actor := caller(c)
	shared := ownerIn(c).Shared
	if err := s.inventory.ShareRegistered(ctx, actor, c.Param("id"), shared); err != nil {
		return s.showNode(c, err)
	}
	return redirect(c, inventory.Link(c.Param("id")), sharingFlash(shared))
}

func (s *Server) unregisterNode(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.inventory.Unregister(ctx, actor, c.Param("id")); err != nil {
		return s.showNode(c, err)
	}
	return redirect(c, "/inventory", "Removed from the inventory.")
}
