package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"libretto/catalog"
	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/views/reviews"
	"libretto/views/ui"
)

func (s *Server) reviewRoutes() {
	const review = "/reviews/:item/:version"
	s.get("/reviews", auth.Designer, s.showReviewQueue)
	s.get(review, auth.Designer, s.showReview)
	s.post(review, auth.Designer, s.answerReview)
	s.get(review+"/text", auth.Designer, s.showReviewText)
	s.form(review+"/form", auth.Designer, s.tryReviewForm)
}

func (s *Server) showReviewQueue(c echo.Context) error {
	open, err := s.catalog.Queue(caller(c))
	if err != nil {
		return err
	}
	return render(c, reviews.Queue(open))
}

func (s *Server) openReview(c echo.Context) (*catalog.Review, error) {
	ctx, actor := caller(c)
	return s.catalog.Review(ctx, actor, c.Param("item"), c.Param("version"))
}

func (s *Server) showReview(c echo.Context) error {
	r, err := s.openReview(c)
	if err != nil {
		return err
	}
	return render(c, reviews.Overview(r, ui.Form{}))
}

func (s *Server) showReviewText(c echo.Context) error {
	r, err := s.openReview(c)
	if err != nil {
		return err
	}
	return render(c, reviews.Text(r))
}

func (s *Server) tryReviewForm(c echo.Context) error {
	ctx, actor := caller(c)
	release, err := s.catalog.Open(ctx, actor, c.Param("item"), c.Param("version"))
	if err != nil {
		return err
	}
	state, done, err := s.formState(c, release.Form, form.Options{})
	if done || err != nil {
		return err
	}
	r, err := s.openReview(c) // only now, as the checks made while typing need no diffs
	if err != nil {
		return err
	}
	return render(c, reviews.Form(r, state))
}

func (s *Server) answerReview(c echo.Context) error {
	ctx, actor := caller(c)
	action := catalog.Action(c.FormValue("action"))
	verdict := catalog.Verdict{Comment: c.FormValue("comment"), Round: c.FormValue("round")}
	refusal := s.actOnReview(ctx, actor, action, c.Param("item"), c.Param("version"), verdict)
	r, err := s.openReview(c)
	switch {
	case err != nil:
		return err
	case refusal != nil:
		return renderRefusal(c, refusal, reviews.Overview(r, submitted(c, refusal)))
	case action == catalog.Approved:
		return redirect(c, r.Version.Link(), r.Version.Listing.Name+" "+r.Version.Number+" is published.")
	}
	return redirect(c, r.Version.ReviewLink(), "")
}

func (s *Server) actOnReview(ctx context.Context, actor auth.Actor, action catalog.Action, item, version string, verdict catalog.Verdict) error {
	switch action {
	case catalog.Approved:
		return s.catalog.Approve(ctx, actor, item, version, verdict)
	case catalog.RequestChanges:
		return s.catalog.RequestChanges(ctx, actor, item, version, verdict)
	case catalog.Withdrew:
		return s.catalog.Withdraw(ctx, actor, item, version, verdict)
	case catalog.Commented:
		return s.catalog.Comment(ctx, actor, item, version, verdict.Comment)
	case catalog.Deprecate, catalog.Retire, catalog.Reinstate:
		return s.catalog.Mark(ctx, actor, item, version, action, verdict.Comment)
	default:
		return fault.New(fault.Invalid, "Choose what to do with the version.")
	}
}
