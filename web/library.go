package web

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/internal/library"
	"libretto/internal/tosca/csar"
	"libretto/views/types"
	"libretto/views/ui"
)

func (s *Server) libraryRoutes() {
	s.get("/library", auth.Designer, s.searchTypes)
	s.get("/library/types/:source/:kind/:name", auth.Designer, s.showType)
	s.get("/library/files", auth.Designer, s.listLibraryFiles)
	s.get("/library/upload", auth.Designer, func(c echo.Context) error {
		return render(c, types.Upload(ui.Form{Values: c.QueryParams()}))
	})
	s.post("/library/files", auth.Designer, s.addLibraryFile)
	s.get("/library/files/:id", auth.Designer, s.showLibraryFile)
	s.get("/library/files/:id/download", auth.Designer, s.downloadLibraryFile)
	s.post("/library/files/:id/remove", auth.Designer, s.removeLibraryFile)
	s.libraryAPI()
	s.libraryKubernetesRoutes()
}

func (s *Server) searchTypes(c echo.Context) (err error) {
	ctx, actor := caller(c)
	page := types.Results{Query: library.Query{Text: c.QueryParam("q"), Kind: c.QueryParam("kind"), Source: c.QueryParam("source")}}
	page.Skip = int(numberIn(c.QueryParam("skip")))
	if page.Sources, err = s.library.Sources(ctx, actor); err != nil {
		return err
	}
	if page.Types, err = s.library.Search(ctx, actor, page.Query); err != nil {
		return err
	}
	return render(c, types.Search(page))
}

func (s *Server) showType(c echo.Context) error {
	ctx, actor := caller(c)
	found, err := s.library.Type(ctx, actor, c.Param("source"), c.Param("kind"), c.Param("name"))
	if err != nil {
		return err
	}
	return render(c, types.TypePage(found))
}

func (s *Server) listLibraryFiles(c echo.Context) error {
	sources, err := s.library.Sources(caller(c))
	if err != nil {
		return err
	}
	return render(c, types.Files(sources))
}

func (s *Server) addLibraryFile(c echo.Context) error {
	ctx, actor := caller(c)
	fileName, data, err := requiredFile(c, "file")
	var entry library.Entry
	if err == nil {
		upload := library.Upload{Name: c.FormValue("name"), FileName: fileName, Data: data, Replace: c.FormValue("replace") != ""}
		entry, err = s.library.Add(ctx, actor, upload)
	}
	if err != nil {
		return renderRefusal(c, err, types.Upload(submitted(c, err)))
	}
	return redirect(c, entry.Link(), "The file is in the library.")
}

func (s *Server) showLibraryFile(c echo.Context) error {
	ctx, actor := caller(c)
	source, users, err := s.libraryFile(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	return render(c, types.FilePage(source, users))
}

func (s *Server) libraryFile(ctx context.Context, actor auth.Actor, id string) (*library.Source, []library.User, error) {
	entry, err := s.library.Entry(ctx, actor, id)
	if err != nil {
		return nil, nil, err
	}
	source, err := s.library.Source(ctx, actor, id)
	if err != nil {
		return nil, nil, err
	}
	users, err := s.library.Users(ctx, actor, entry, func(d library.Dependent) bool { return s.canOpen(ctx, actor, d.Link) })
	return source, users, err
}

// canOpen asks the owner of a page whether the actor may see it.
func (s *Server) canOpen(ctx context.Context, actor auth.Actor, link string) bool {
	address, err := url.Parse(link)
	if err != nil {
		return false
	}
	switch kind, id, _ := strings.Cut(strings.TrimPrefix(address.Path, "/"), "/"); kind {
	case "items":
		_, err = s.catalog.Item(ctx, actor, id)
	case "drafts":
		_, err = s.drafts.Get(ctx, actor, id)
	case "services":
		_, err = s.services.Get(ctx, actor, id)
	default:
		err = actor.Require(auth.Admin)
	}
	return err == nil
}

func (s *Server) downloadLibraryFile(c echo.Context) error {
	ctx, actor := caller(c)
	bundle, err := s.library.Content(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	name := path.Base(bundle.Entry)
	if len(bundle.Files) == 1 {
		attachment(c, name)
		return c.Blob(http.StatusOK, "application/yaml", bundle.Files[bundle.Entry])
	}
	attachment(c, strings.TrimSuffix(name, path.Ext(name))+".zip")
	c.Response().Header().Set(echo.HeaderContentType, "application/zip")
	return csar.WriteZip(c.Response(), bundle)
}

func (s *Server) removeLibraryFile(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.library.Remove(ctx, actor, c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/library/files", "The file is removed from the library.")
}
