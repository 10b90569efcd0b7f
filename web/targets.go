package web

import (
	"cmp"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/catalog/targets"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/target/heat"
	targetview "libretto/views/targets"
	"libretto/views/ui"
)

func (s *Server) targetRoutes() {
	s.get("/admin/targets", auth.Admin, s.listTargets)
	s.get("/admin/targets/new", auth.Admin, func(c echo.Context) error { return s.newTarget(c, ui.Form{}) })
	s.post("/admin/targets/new", auth.Admin, s.addTarget)
	s.get("/admin/targets/:name", auth.Admin, func(c echo.Context) error { return s.showTarget(c, targetview.Managed{}) })
	s.post("/admin/targets/:name", auth.Admin, s.changeTarget)
	s.post("/admin/targets/:name/test", auth.Admin, s.testTarget)
	s.post("/admin/targets/:name/remove", auth.Admin, s.removeTarget)
	s.post("/admin/targets/:name/teams", auth.Admin, s.giveTarget)
	s.post("/admin/targets/:name/teams/withdraw", auth.Admin, s.withdrawTarget)
	s.targetAPI()
	s.translationRoutes()
}

func (s *Server) listTargets(c echo.Context) error {
	ctx, actor := caller(c)
	all, err := s.targets.List(ctx, actor)
	if err != nil {
		return err
	}
	return render(c, targetview.List(all, s.targets.Kinds()))
}

func (s *Server) newTarget(c echo.Context, form ui.Form) error {
	kind, err := s.targets.Kind(c.QueryParam("kind"))
	if err != nil {
		return err
	}
	return renderRefusal(c, form.Err, targetview.New(kind, form))
}

// cloudFields are the parts of a clouds.yaml, as the form and the API take them.
type cloudFields struct {
	AuthURL          string `json:"auth_url" form:"auth_url"`
	Region           string `json:"region,omitempty" form:"region"`
	Username         string `json:"username,omitempty" form:"username"`
	Password         string `json:"password,omitempty" form:"password"`
	UserDomain       string `json:"user_domain,omitempty" form:"user_domain"`
	Project          string `json:"project,omitempty" form:"project"`
	ProjectDomain    string `json:"project_domain,omitempty" form:"project_domain"`
	CredentialID     string `json:"credential_id,omitempty" form:"credential_id" doc:"Of an application credential."`
	CredentialSecret string `json:"credential_secret,omitempty" form:"credential_secret"`
	CACert           string `json:"cacert,omitempty" form:"cacert" doc:"PEM text."`
}

// credentialsFrom returns those that were given in one of several ways, or none.
func credentialsFrom(text string, file []byte, fields cloudFields) ([]byte, error) {
	var given [][]byte
	if strings.TrimSpace(text) != "" {
		given = append(given, []byte(text))
	}
	if len(file) > 0 {
		given = append(given, file)
	}
	if fields != (cloudFields{}) {
		given = append(given, heat.CloudsYAML(heat.Fields(fields)))
	}
	switch len(given) {
	case 0:
		return nil, nil
	case 1:
		return given[0], nil
	}
	return nil, fault.InField("credentials", "Give the credentials in only one way.")
}

func postedTarget(c echo.Context, name string) (targets.Settings, error) {
	settings := targets.Settings{Name: name, Kind: c.QueryParam("kind"), Description: c.FormValue("description")}
	var fields cloudFields
	if err := new(echo.DefaultBinder).BindBody(c, &fields); err != nil {
		return settings, err
	}
	_, file, err := formFile(c, "file")
	if err == nil {
		settings.Credentials, err = credentialsFrom(c.FormValue("credentials"), file, fields)
	}
	return settings, err
}

func (s *Server) addTarget(c echo.Context) error {
	ctx, actor := caller(c)
	settings, err := postedTarget(c, c.FormValue("name"))
	if err != nil {
		return s.newTarget(c, submitted(c, err))
	}
	added, err := s.targets.Add(ctx, actor, settings)
	if err != nil {
		return s.newTarget(c, submitted(c, err))
	}
	return afterTest(c, added)
}

// afterTest has no flash for a failure, which the page itself shows.
func afterTest(c echo.Context, tested *targets.Detail) error {
	if tested.Problem != "" {
		return redirect(c, tested.Link(), "")
	}
	return redirect(c, tested.Link(), "The connection works.")
}

func (s *Server) showTarget(c echo.Context, m targetview.Managed) (err error) {
	ctx, actor := caller(c)
	if m.Detail, err = s.targets.Get(ctx, actor, c.Param("name")); err != nil {
		return err
	}
	if m.Choices, err = s.targets.Teams(ctx, actor); err != nil {
		return err
	}
	return renderRefusal(c, cmp.Or(m.Settings.Err, m.Grant.Err), targetview.Page(m))
}

func backToTarget(c echo.Context, flash string) error {
	return redirect(c, (&targets.Target{Name: c.Param("name")}).Link(), flash)
}

func (s *Server) changeTarget(c echo.Context) error {
	ctx, actor := caller(c)
	settings, err := postedTarget(c, c.Param("name"))
	if err == nil {
		_, err = s.targets.Change(ctx, actor, settings)
	}
	if err != nil {
		return s.showTarget(c, targetview.Managed{Settings: submitted(c, err)})
	}
	return backToTarget(c, "The target is saved.")
}

func (s *Server) testTarget(c echo.Context) error {
	ctx, actor := caller(c)
	tested, err := s.targets.Test(ctx, actor, c.Param("name"))
	if err != nil {
		return err
	}
	return afterTest(c, tested)
}

func (s *Server) removeTarget(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.targets.Remove(ctx, actor, c.Param("name")); err != nil {
		return s.showTarget(c, targetview.Managed{Settings: ui.Form{Err: err}})
	}
	return redirect(c, "/admin/targets", "The target is removed.")
}

func (s *Server) giveTarget(c echo.Context) error {
	ctx, actor := caller(c)
	scope := targets.Scope{Namespaces: wordsIn(c.FormValue("namespaces")), ClusterWide: c.FormValue("cluster_wide") != ""}
	if err := s.targets.Give(ctx, actor, c.Param("name"), c.FormValue("team"), scope); err != nil {
		return s.showTarget(c, targetview.Managed{Grant: submitted(c, err)})
	}
	return backToTarget(c, "The team can now order here.")
}

func (s *Server) withdrawTarget(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.targets.Withdraw(ctx, actor, c.Param("name"), c.FormValue("team")); err != nil {
		return err
	}
	return backToTarget(c, "The team can no longer order here.")
}
