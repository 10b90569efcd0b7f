package web

import (
	"html/template"
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"libretto/catalog/form"
	"libretto/designer"
	"libretto/designer/edit"
	"libretto/designer/inspector"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/tosca"
	inspectorview "libretto/views/inspector"
)

func (s *Server) inspectorRoutes() {
	s.get("/drafts/:id/inspector", auth.Designer, s.showInspector)
	s.post("/drafts/:id/inspector", auth.Designer, s.readEditor)
	s.post("/drafts/:id/inspector/picker", auth.Designer, s.showPicker)
	s.form("/drafts/:id/form", auth.Designer, s.showFormTab)
}

func (s *Server) inspected(c echo.Context) (inspector.Draft, *designer.Snapshot, error) {
	ctx, actor := caller(c)
	snapshot, err := s.drafts.Open(ctx, actor, c.Param("id"))
	if err != nil {
		return inspector.Draft{}, nil, err
	}
	matches := func(node, requirement string) (*plan.Selection, error) {
		return s.inventory.Matches(ctx, actor, snapshot.Good, node, requirement)
	}
	substitutes := func(t *tosca.Type) (names []string, err error) {
		releases, err := s.catalog.Substitutes(ctx, actor)
		for _, release := range releases {
			if plan.Serves(release.Template.Substitution.Type, t) && !slices.Contains(names, release.Item.Name) {
				names = append(names, release.Item.Name)
			}
		}
		return names, err
	}
	return inspector.Draft{Template: snapshot.Good, Bundle: snapshot.Bundle, Matches: matches, Substitutes: substitutes}, snapshot, nil
}

func (s *Server) showInspector(c echo.Context) error {
	draft, snapshot, err := s.inspected(c)
	if err != nil {
		return err
	}
	return render(c, inspectorview.Panel(draft.Panel(inspector.SubjectOf(c.QueryParams())), snapshot.Revision, snapshot.Broken))
}

func postedEditor(c echo.Context, draft inspector.Draft) (*inspector.Editor, error) {
	return draft.Editor(inspector.SubjectOf(c.QueryParams()), c.Request().PostFormValue(inspectorview.ParamEditor))
}

// An editorAnswer tells the inspector's script what a posted editor asks for.
// The script applies the operation over its own connection, in order with the
// rest of what that person does.
type editorAnswer struct {
	// Revision is the one at which the post was read. The script asks again if its subject had been renamed by then.
	Revision int64         `json:"revision"`
	Op       *edit.Op      `json:"op,omitempty"`
	Next     string        `json:"next,omitempty"`
	Settled  bool          `json:"settled,omitempty"`
	Problem  string        `json:"problem,omitempty"`
	HTML     template.HTML `json:"html,omitempty"`
}

func (s *Server) readEditor(c echo.Context) error {
	draft, snapshot, err := s.inspected(c)
	if err != nil {
		return err
	}
	editor, err := postedEditor(c, draft)
	if err != nil {
		return c.JSON(http.StatusOK, editorAnswer{Revision: snapshot.Revision, Problem: fault.Message(err)})
	}
	outcome := editor.Post(c.Request().PostForm)
	answer := editorAnswer{Revision: snapshot.Revision, Op: outcome.Op, Settled: outcome.Settled, Problem: outcome.Problem}
	if outcome.Then != nil {
		answer.Next = outcome.Then.Query()
	}
	if outcome.Op == nil {
		if answer.HTML, err = templ.ToGoHTML(c.Request().Context(), inspectorview.Editor(editor)); err != nil {
			return err
		}
	}
	return c.JSON(http.StatusOK, answer)
}

func (s *Server) showPicker(c echo.Context) error {
	draft, _, err := s.inspected(c)
	if err != nil {
		return err
	}
	editor, err := postedEditor(c, draft)
	if err != nil {
		return err
	}
	search := c.Request().PostFormValue("search")
	picker, err := editor.Picker(c.Request().PostForm, search)
	if err != nil {
		return err
	}
	return render(c, inspectorview.Picker(picker, search))
}

func (s *Server) showFormTab(c echo.Context) error {
	draft, _, err := s.inspected(c)
	if err != nil {
		return err
	}
	state, done, err := s.formState(c, form.New(draft.Template), form.Options{})
	if done || err != nil {
		return err
	}
	return render(c, inspectorview.FormTab(state, c.Request().URL.Path))
}
