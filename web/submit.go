package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"libretto/catalog"
	"libretto/catalog/form"
	"libretto/designer"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/views/items"
	"libretto/views/reviews"
	"libretto/views/ui"
)

func (s *Server) submitRoutes() {
	s.get("/drafts/:id/submit", auth.Designer, s.showSubmit)
	s.post("/drafts/:id/submit", auth.Designer, s.submitDraft)
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "get-draft-proposal", Method: http.MethodGet, Path: "/drafts/{id}/proposal", Summary: "See what submitting a draft would do",
	}, s.getProposal)
}

func (s *Server) propose(ctx context.Context, actor auth.Actor, draftID, slug string) (*catalog.Proposal, error) {
	submission, err := s.drafts.Submission(ctx, actor, draftID)
	if err != nil {
		return nil, err
	}
	submission.Item = slug
	return s.catalog.Propose(ctx, actor, submission)
}

// submitPage proposes the draft as a version of an item. The caller fills in the form.
func (s *Server) submitPage(ctx context.Context, actor auth.Actor, draft designer.Draft, slug string) (reviews.Submission, error) {
	page := reviews.Submission{DraftID: draft.ID, DraftName: draft.Name}
	var err error
	if page.Proposal, err = s.propose(ctx, actor, draft.ID, slug); err != nil {
		return page, err
	}
	page.Teams, err = s.catalog.Teams(ctx, actor)
	return page, err
}

func (s *Server) showSubmit(c echo.Context) error {
	ctx, actor := caller(c)
	draft, err := s.drafts.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	submissions, err := s.catalog.LastSubmissions(ctx, actor)
	if err != nil {
		return err
	}
	last := submissions[draft.ID]
	slug := cmp.Or(c.QueryParam("item"), likelyItem(draft, last))
	page, err := s.submitPage(ctx, actor, draft, slug)
	if err != nil {
		return err
	}
	page.Form = ui.Form{Values: items.AudienceValues(page.Audience)}
	page.Form.Values.Set("item", slug)
	page.Form.Values.Set("name", likelyName(draft, slug, page.Proposal))
	page.Form.Values.Set("version", page.Next)
	if last != nil && last.Item == slug && !last.State.Released() {
		page.Open = last
		page.Form.Values.Set("name", last.Listing.Name)
		page.Form.Values.Set("notes", last.Notes)
		// The same number keeps the conversation, unless the changes now call for a higher one.
		if last.State != catalog.InReview && page.Allows(last) {
			page.Form.Values.Set("version", last.Number)
		}
	}
	return render(c, reviews.Submit(page))
}

// likelyItem is where the draft went last time, or else where it came from, or else its name.
func likelyItem(draft designer.Draft, last *catalog.Version) string {
	switch {
	case last != nil:
		return last.Item
	case draft.Origin != nil && draft.Origin.Item != "":
		return draft.Origin.Item
	}
	return catalog.Slugify(draft.Name)
}

// likelyName keeps a clone that becomes an item of its own from being listed as its origin is.
func likelyName(draft designer.Draft, slug string, p *catalog.Proposal) string {
	isNamesake := func(it *catalog.Item) bool { return it.Name == p.Name }
	switch {
	case p.Item != nil:
		return p.Name
	case slices.ContainsFunc(p.Similar, isNamesake):
		return form.Label(slug)
	case slug == catalog.Slugify(draft.Name):
		return draft.Name
	}
	return p.Name
}

func (s *Server) submitDraft(c echo.Context) error {
	ctx, actor := caller(c)
	draft, err := s.drafts.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	version, refusal := s.submitPosted(c)
	if refusal == nil {
		return redirect(c, version.ReviewLink(), "It is submitted for review.")
	}
	page, err := s.submitPage(ctx, actor, draft, c.FormValue("item"))
	if err != nil {
		return err
	}
	page.Form = submitted(c, refusal)
	return renderRefusal(c, refusal, reviews.Submit(page))
}

func (s *Server) submitPosted(c echo.Context) (*catalog.Version, error) {
	ctx, actor := caller(c)
	submission, err := s.drafts.Submission(ctx, actor, c.Param("id"))
	if err != nil {
		return nil, err
	}
	submission.Item, submission.Name = c.FormValue("item"), c.FormValue("name")
	submission.Version, submission.Notes = c.FormValue("version"), c.FormValue("notes")
	if c.FormValue("visibility") != "" {
		audience, err := postedAudience(c)
		if err != nil {
			return nil, err
		}
		submission.Audience = &audience
	}
	return s.catalog.Submit(ctx, actor, submission)
}

type proposalRequest struct {
	ByID
	Item string `query:"item" required:"true"`
}

type draftProposal struct {
	Version string `json:"version" doc:"The proposed number."`
	Refusal string `json:"refusal,omitempty" doc:"Why submitting it under that number would fail."`
	Findings
}

func (s *Server) getProposal(ctx context.Context, actor auth.Actor, in *proposalRequest) (*body[draftProposal], error) {
	p, err := s.propose(ctx, actor, in.ID, in.Item)
	if err != nil {
		return nil, err
	}
	return answer(draftProposal{p.Next, fault.Message(p.Refusal), findingsOf(p.Base, p.Changes, p.Trials, p.Similar)}, nil)
}
