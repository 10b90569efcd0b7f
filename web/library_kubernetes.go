package web

import (
	"context"
	"io"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
	"libretto/views/types"
	"libretto/views/ui"
)

// ProfileRequest says what to generate a profile from. It is exported so that huma reads its fields.
type ProfileRequest struct {
	Cluster string   `query:"cluster" doc:"A Kubernetes target of one of your teams, to read the kinds from."`
	Kinds   []string `query:"kinds" doc:"The kinds or groups to take. By default all."`
	Name    string   `query:"name" doc:"The name by which templates import the profile."`
	Replace bool     `query:"replace" doc:"Whether it may take the place of another profile with this name."`
}

type profileUpload struct {
	ProfileRequest
	RawBody []byte `contentType:"application/octet-stream"`
}

type namedFile struct {
	name string
	data []byte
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
		var files []namedFile
		if len(in.RawBody) > 0 {
			files = []namedFile{{"The body", in.RawBody}}
		}
		entry, _, err := s.generateProfile(ctx, actor, in.ProfileRequest, files)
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
	files, err := uploadedFiles(c.Request().MultipartForm, "files")
	if err != nil {
		return err
	}
	entry, missing, err := s.generateProfile(ctx, actor, ProfileRequest{
		Cluster: c.FormValue("cluster"), Name: c.FormValue("name"), Replace: c.FormValue("replace") != "",
		Kinds: strings.Fields(strings.ReplaceAll(c.FormValue("kinds"), ",", " ")),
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

func uploadedFiles(form *multipart.Form, field string) ([]namedFile, error) {
	if form == nil {
		return nil, nil
	}
	var files []namedFile
	for _, header := range form.File[field] {
		file, err := header.Open()
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(file)
		file.Close()
		if err != nil {
			return nil, err
		}
		files = append(files, namedFile{header.Filename, data})
	}
	return files, nil
}

// generateProfile adds a profile to the library. It also names the cluster's groups that did not answer.
func (s *Server) generateProfile(ctx context.Context, actor auth.Actor, req ProfileRequest, files []namedFile) (entry library.Entry, missing []string, err error) {
	api := &profile.API{}
	switch {
	case req.Cluster != "":
		if api, missing, err = s.targets.ClusterAPI(ctx, actor, req.Cluster); err != nil {
			return entry, nil, err
		}
	case len(files) == 0:
		return entry, nil, fault.InField("files", "Choose files with CustomResourceDefinitions, or a cluster.")
	}
	for _, file := range files {
		if err := api.Read(file.name, file.data); err != nil {
			return entry, nil, fault.InField("files", "%s", fault.Message(err))
		}
	}
	name, text, err := api.Generate(profile.Options{Name: req.Name, Kinds: req.Kinds})
	if err != nil {
		return entry, nil, err
	}
	if name == tosca.KubernetesProfile {
		return entry, nil, fault.InField("name", "This is the name of the built-in profile. Choose another.")
	}
	entry, err = s.library.Add(ctx, actor, library.Upload{Name: name, FileName: "profile.yaml", Data: text, Replace: req.Replace})
	return entry, missing, err
}
