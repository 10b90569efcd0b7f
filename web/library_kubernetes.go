package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"libretto/catalog/targets"
	"libretto/internal/auth"
	"libretto/internal/library"
	"libretto/internal/target/kubernetes/profile"
	"libretto/views/types"
	"libretto/views/ui"
)

type profileUpload struct {
	targets.ProfileRequest
	RawBody []byte `contentType:"application/octet-stream"`
}

func (s *Server) libraryKubernetesRoutes() {
	s.get("/library/kubernetes", auth.Designer, func(c echo.Context) error { return s.showProfileForm(c, nil) })
	s.post("/library/kubernetes", auth.Designer, s.addKubernetesProfile)
	upload := &huma.RequestBody{}
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "generate-profile", Method: http.MethodPost, Path: "/library/kubernetes", DefaultStatus: http.StatusCreated,
		Summary: "Generate a profile from CustomResourceDefinitions in the body, or from a cluster", MaxBodyBytes: profile.MaxDocument + 1,
		RequestBody: upload,
	}, func(ctx context.Context, actor auth.Actor, in *profileUpload) (*body[library.Entry], error) {
		var files []targets.Definitions
		if len(in.RawBody) > 0 {
			files = []targets.Definitions{{Name: "The body", Data: in.RawBody}}
		}
		entry, _, err := s.targets.AddProfile(ctx, actor, s.library, in.ProfileRequest, files)
		return answer(entry, err)
	})
	upload.Required = false // huma takes every raw body to be required
}

func (s *Server) showProfileForm(c echo.Context, refusal error) error {
	clusters, err := s.targets.Clusters(caller(c))
	if err != nil {
		return err
	}
	return renderRefusal(c, refusal, types.FromKubernetes(ui.Form{Values: c.Request().Form, Err: refusal}, clusters))
}

func (s *Server) addKubernetesProfile(c echo.Context) error {
	ctx, actor := caller(c)
	var files []targets.Definitions
	for _, upload := range uploadsIn(c, "files") {
		data, err := contentOf(upload)
		if err != nil {
			return err
		}
		files = append(files, targets.Definitions{Name: upload.Filename, Data: data})
	}
	entry, missing, err := s.targets.AddProfile(ctx, actor, s.library, targets.ProfileRequest{
		Cluster: c.FormValue("cluster"), Name: c.FormValue("name"), Replace: c.FormValue("replace") != "",
		Kinds: wordsIn(c.FormValue("kinds")),
	}, files)
	if err != nil {
		return s.showProfileForm(c, err)
	}
	message := "The profile is in the library, and its kinds are in the palette."
	if len(missing) > 0 {
		message += " These groups did not answer, and are left out: " + strings.Join(missing, ", ") + "."
	}
	return redirect(c, entry.Link(), message)
}
