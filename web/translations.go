package web

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/target"
	targetview "libretto/views/targets"
	"libretto/views/ui"
)

// A subject is a draft, an item or a service, as something to translate.
type subject struct {
	crumbs    []ui.Link // the last is its own page
	lead      string
	query     string // what addresses below its page need
	translate func(target.Kind) (*service.Preview, error)
	// fits is nil for a service, which has its target.
	fits func() ([]service.Fit, error)
}

func (sub *subject) page() ui.Link { return sub.crumbs[len(sub.crumbs)-1] }

func (sub *subject) link(kind target.Kind) string {
	return sub.page().Href + "/translations/" + kind.Name() + sub.query
}

func (sub *subject) translated(kind target.Kind) targetview.Translated {
	preview, err := sub.translate(kind)
	return targetview.Translated{Kind: kind, Preview: preview, Err: err, Link: sub.link(kind)}
}

// A subjectFinder opens a subject by its id or slug and, for an item, a version.
type subjectFinder func(ctx context.Context, actor auth.Actor, id, version string) (*subject, error)

func (s *Server) sourceSubject(ctx context.Context, actor auth.Actor, source *service.Source, crumbs ...ui.Link) *subject {
	return &subject{
		crumbs: crumbs, lead: "With the default values, and for no target in particular.",
		translate: func(kind target.Kind) (*service.Preview, error) {
			return s.services.Translate(ctx, actor, source, kind)
		},
		fits: func() ([]service.Fit, error) { return s.services.Fits(ctx, actor, source) },
	}
}

func (s *Server) draftSubject(ctx context.Context, actor auth.Actor, id, _ string) (*subject, error) {
	draft, err := s.drafts.Get(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	source, err := s.draftSource(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	return s.sourceSubject(ctx, actor, source, ui.Link{Label: "Drafts", Href: "/drafts"}, ui.Link{Label: draft.Name, Href: draft.Link()}), nil
}

func (s *Server) itemSubject(ctx context.Context, actor auth.Actor, slug, version string) (*subject, error) {
	r, err := s.catalog.Open(ctx, actor, slug, version)
	if err != nil {
		return nil, err
	}
	sub := s.sourceSubject(ctx, actor, service.SourceOf(r), ui.Link{Label: "Catalog", Href: "/catalog"}, ui.Link{Label: r.Item.Name, Href: r.Item.Link()})
	sub.query = "?version=" + url.QueryEscape(r.Version.Number)
	return sub, nil
}

func (s *Server) serviceSubject(ctx context.Context, actor auth.Actor, id, _ string) (*subject, error) {
	found, err := s.services.Get(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	return &subject{
		crumbs: []ui.Link{{Label: "Services", Href: "/services"}, {Label: found.Name, Href: found.Link()}},
		lead:   "With the service's own values, but without its secrets.",
		translate: func(kind target.Kind) (*service.Preview, error) {
			return s.services.TranslateService(ctx, actor, id, kind)
		},
	}, nil
}

func (s *Server) translationRoutes() {
	page := func(path, parameter string, role auth.Role, find subjectFinder) {
		serve := func(handler func(echo.Context, *subject, target.Kind) error) echo.HandlerFunc {
			return func(c echo.Context) error {
				ctx, actor := caller(c)
				sub, kind, err := s.subjectAndKind(ctx, actor, find, c.Param(parameter), c.QueryParam("version"), c.Param("kind"))
				if err != nil {
					return err
				}
				return handler(c, sub, kind)
			}
		}
		s.get(path+"/:"+parameter+"/translations/:kind", role, serve(s.showTranslation))
		s.get(path+"/:"+parameter+"/translations/:kind/download", role, serve(downloadTranslation))
	}
	page("/drafts", "id", auth.Designer, s.draftSubject)
	page("/items", "item", auth.Designer, s.itemSubject)
	page("/services", "id", auth.Designer, s.serviceSubject)
	s.get("/services/:id/translations", auth.Designer, s.chooseTranslation)
	s.get("/drafts/:id/targets", auth.Designer, s.showDraftTargets)
	s.translationAPI()
}

func (s *Server) subjectAndKind(ctx context.Context, actor auth.Actor, find subjectFinder, id, version, kindName string) (*subject, target.Kind, error) {
	kind, err := s.targets.Kind(kindName)
	if err != nil {
		return nil, nil, err
	}
	sub, err := find(ctx, actor, id, version)
	return sub, kind, err
}

// chooseTranslation leads to the translation for the kind of target that a service is on, if it is on one.
func (s *Server) chooseTranslation(c echo.Context) error {
	ctx, actor := caller(c)
	found, err := s.services.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	kind := s.targets.Kinds()[0]
	if found.Deployment != nil {
		on, err := s.targets.Named(ctx, found.Target)
		if err != nil {
			return err
		}
		kind = on.Kind
	}
	return redirect(c, found.Link()+"/translations/"+kind.Name(), "")
}

func (s *Server) showTranslation(c echo.Context, sub *subject, kind target.Kind) error {
	var tabs []ui.Link
	for _, other := range s.targets.Kinds() {
		tabs = append(tabs, ui.Link{Label: other.Title(), Href: sub.link(other), Current: other == kind})
	}
	t := sub.translated(kind)
	return renderRefusal(c, t.Err, targetview.Translation(t, sub.lead, sub.crumbs, tabs))
}

func downloadTranslation(c echo.Context, sub *subject, kind target.Kind) error {
	preview, err := sub.translate(kind)
	if err != nil {
		return err
	}
	if preview.Document == "" {
		return fault.New(fault.Invalid, "There is nothing to download, as %s can run no part of this.", kind.Title())
	}
	name := strings.Join(strings.Fields(sub.page().Label), "-") + "-" + kind.Name()
	if len(preview.Files) == 0 {
		attachment(c, name+".yaml")
		return c.Blob(http.StatusOK, "application/yaml", []byte(preview.Document))
	}
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, file := range slices.Sorted(maps.Keys(preview.Files)) {
		entry, err := archive.Create(file)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(entry, preview.Files[file]); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	attachment(c, name+".zip")
	return c.Blob(http.StatusOK, "application/zip", content.Bytes())
}

// showDraftTargets answers the designer's dialog.
func (s *Server) showDraftTargets(c echo.Context) error {
	ctx, actor := caller(c)
	sub, err := s.draftSubject(ctx, actor, c.Param("id"), "")
	if fault.Is(err, fault.Invalid) {
		return render(c, ui.FormError(err))
	} else if err != nil {
		return err
	}
	var all []targetview.Translated
	for _, kind := range s.targets.Kinds() {
		t := sub.translated(kind)
		if fault.IsFailure(t.Err) {
			return t.Err
		}
		all = append(all, t)
	}
	fits, err := sub.fits()
	if err != nil {
		return err
	}
	return render(c, targetview.Verdicts(all, fits))
}
