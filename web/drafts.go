package web

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/designer"
	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca"
	"libretto/views/drafts"
	"libretto/views/ui"
)

func (s *Server) draftRoutes() {
	s.get("/drafts", auth.Designer, s.listDrafts)
	s.get("/drafts/new", auth.Designer, func(c echo.Context) error {
		return render(c, drafts.Start(cmp.Or(c.QueryParam("from"), drafts.FromBlank), ui.Form{}))
	})
	s.post("/drafts", auth.Designer, s.createDraft)
	s.post("/drafts/clone", auth.Designer, s.cloneDraft)
	s.get("/drafts/:id/live", auth.Designer, s.joinDraft)
	s.get("/drafts/:id/export.yaml", auth.Designer, s.onSnapshot(exportDraftSource))
	s.get("/drafts/:id/export.csar", auth.Designer, s.onSnapshot(exportDraftArchive))
	s.get("/drafts/:id/history", auth.Designer, s.showDraftHistory)
	s.post("/drafts/:id/restore", auth.Designer, s.restoreDraft)
	s.get("/drafts/:id/origin", auth.Designer, func(c echo.Context) error { return s.showDraftOrigin(c, nil) })
	s.post("/drafts/:id/merge", auth.Designer, s.mergeDraft)
	s.get("/drafts/:id/settings", auth.Designer, s.showDraftSettings)
	s.post("/drafts/:id/settings", auth.Designer, s.configureDraft)
	s.post("/drafts/:id/delete", auth.Designer, s.deleteDraft)
	s.draftAPI()
}

func (s *Server) listDrafts(c echo.Context) (err error) {
	ctx, actor := caller(c)
	page := drafts.Listing{Query: designer.Query{Text: c.QueryParam("q"), Mine: c.QueryParam("mine") != ""}}
	page.Query.Skip = int(numberIn(c.QueryParam("skip")))
	if page.Drafts, page.More, err = s.drafts.List(ctx, actor, page.Query); err != nil {
		return err
	}
	if page.Submitted, err = s.catalog.LastSubmissions(ctx, actor); err != nil {
		return err
	}
	return render(c, drafts.List(page))
}

func (s *Server) createDraft(c echo.Context) error {
	ctx, actor := caller(c)
	var draft designer.Draft
	start, err := draftStart(c)
	if err == nil {
		start.Name, start.Team = c.FormValue("name"), c.FormValue("team")
		draft, err = s.drafts.Create(ctx, actor, start)
	}
	if err != nil {
		return renderRefusal(c, err, drafts.Start(cmp.Or(c.FormValue("from"), drafts.FromBlank), submitted(c, err)))
	}
	return redirect(c, draft.Link(), "")
}

func draftStart(c echo.Context) (designer.NewDraft, error) {
	switch c.FormValue("from") {
	case drafts.FromUpload:
		name, data, err := requiredFile(c, "file")
		if err != nil {
			return designer.NewDraft{}, err
		}
		return designer.ReadUpload(name, data)
	case drafts.FromPaste:
		// Browsers send every line break of a form as CRLF.
		return designer.ReadUpload("", []byte(strings.ReplaceAll(c.FormValue("text"), "\r\n", "\n")))
	}
	if strings.TrimSpace(c.FormValue("name")) == "" {
		return designer.NewDraft{}, fault.InField("name", "Give the draft a name.")
	}
	dialect := tosca.V20
	if c.FormValue("tosca") == "1.3" {
		dialect = tosca.V13
	}
	return designer.NewDraft{Bundle: designer.Blank(c.FormValue("name"), dialect)}, nil
}

func (s *Server) cloneDraft(c echo.Context) error {
	ctx, actor := caller(c)
	draft, err := s.drafts.Clone(ctx, actor, designer.Source{Item: c.FormValue("item"), Version: c.FormValue("version"), Draft: c.FormValue("draft")})
	if err != nil {
		return err
	}
	return redirect(c, draft.Link(), "This is your clone of "+draft.Origin.Name+".")
}

func exportDraftSource(c echo.Context, snapshot *designer.Snapshot) error {
	attachment(c, path.Base(snapshot.Bundle.Entry))
	return c.Blob(http.StatusOK, "application/yaml", snapshot.Source())
}

func exportDraftArchive(c echo.Context, snapshot *designer.Snapshot) error {
	archive, err := snapshot.Archive(c.QueryParam("format"))
	if err != nil {
		return err
	}
	attachment(c, archive.Name)
	return c.Blob(http.StatusOK, archive.MediaType, archive.Content)
}

func (s *Server) showDraftHistory(c echo.Context) (err error) {
	ctx, actor := caller(c)
	page := drafts.Past{Before: numberIn(c.FormValue("before")), From: numberIn(c.FormValue("from")), To: numberIn(c.FormValue("to"))}
	if page.Steps, page.More, err = s.drafts.History(ctx, actor, c.Param("id"), page.Before); err != nil {
		return err
	}
	if page.Draft, err = s.drafts.Get(ctx, actor, c.Param("id")); err != nil {
		return err
	}
	if page.To == 0 && len(page.Steps) > 0 {
		page.From, page.To = page.Steps[0].First-1, page.Steps[0].Revision
	}
	page.From, page.To = max(page.From, 1), max(page.To, 1)
	if page.Comparison, err = s.drafts.Compare(ctx, actor, page.Draft.ID, page.From, page.To); err != nil {
		return err
	}
	return render(c, drafts.History(page))
}

func (s *Server) restoreDraft(c echo.Context) error {
	ctx, actor := caller(c)
	if _, err := s.drafts.Apply(ctx, actor, c.Param("id"), edit.Op{Op: edit.Restore, Revision: numberIn(c.FormValue("revision"))}); err != nil {
		return err
	}
	return redirect(c, designer.Draft{ID: c.Param("id")}.Link(), "The revision is restored. Undo takes that back.")
}

// showDraftOrigin shows the page, and on it why a merge was refused, if one was.
func (s *Server) showDraftOrigin(c echo.Context, refusal error) error {
	ctx, actor := caller(c)
	draft, err := s.drafts.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	lineage, err := s.drafts.Lineage(ctx, actor, draft.ID)
	if err != nil {
		return err
	}
	return renderRefusal(c, refusal, drafts.Origin(draft, lineage, submitted(c, refusal)))
}

func (s *Server) mergeDraft(c echo.Context) error {
	ctx, actor := caller(c)
	request := designer.MergeRequest{Edition: c.FormValue("edition"), Choices: map[string]designer.Choice{}}
	for name := range c.Request().PostForm {
		request.Choices[name] = designer.Choice(c.FormValue(name))
	}
	if _, err := s.drafts.Merge(ctx, actor, c.Param("id"), request); err != nil {
		return s.showDraftOrigin(c, err)
	}
	return redirect(c, designer.Draft{ID: c.Param("id")}.Link(), "The origin's changes are taken in.")
}

func (s *Server) showDraftSettings(c echo.Context) error {
	ctx, actor := caller(c)
	draft, err := s.drafts.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	return render(c, drafts.Settings(draft, ui.Form{Values: url.Values{"name": {draft.Name}, "team": {draft.TeamID}}}))
}

func (s *Server) configureDraft(c echo.Context) error {
	ctx, actor := caller(c)
	draft, err := s.drafts.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	if _, err := s.drafts.Configure(ctx, actor, draft.ID, designer.Settings{Name: c.FormValue("name"), Team: c.FormValue("team")}); err != nil {
		return renderRefusal(c, err, drafts.Settings(draft, submitted(c, err)))
	}
	return redirect(c, draft.Link()+"/settings", "The settings are saved.")
}

func (s *Server) deleteDraft(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.drafts.Delete(ctx, actor, c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/drafts", "The draft is deleted.")
}
