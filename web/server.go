// Package web serves the portal's pages, its JSON API and its WebSocket. A
// handler parses a request, calls the package that holds the rules, and renders.
package web

import (
	"compress/gzip"
	"context"
	"net/http"
	"sync/atomic"

	"github.com/VictoriaMetrics/metrics"
	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"libretto/catalog"
	"libretto/catalog/inventory"
	"libretto/catalog/service"
	"libretto/catalog/targets"
	"libretto/designer"
	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/internal/library"
	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/internal/target/heat"
	"libretto/internal/target/kubernetes"
	"libretto/internal/webhook"
	"libretto/static"
)

// anyone is the role of routes that need no sign-in.
const anyone auth.Role = ""

// Server is the portal, as an http.Handler.
type Server struct {
	config    Config
	db        *store.DB
	keeper    *secret.Keeper
	accounts  *account.Accounts
	library   *library.Library
	catalog   *catalog.Catalog
	inventory *inventory.Inventory
	targets   *targets.Targets
	services  *service.Services
	drafts    *designer.Drafts
	webhooks  *webhook.Webhooks

	echo    *echo.Echo
	api     huma.API
	lanes   lanes
	metrics *metrics.Set

	draining     atomic.Bool
	closing      context.Context // ends when the sockets are to be closed
	closeSockets context.CancelFunc
}

// New returns the portal of the installation that is kept in db.
func New(db *store.DB, keeper *secret.Keeper, config Config) *Server {
	s := &Server{config: config, db: db, keeper: keeper, accounts: account.New(db), library: library.New(db), echo: echo.New()}
	s.catalog = catalog.New(db, s.library)
	s.inventory = inventory.New(db, s.library, keeper)
	s.targets = targets.New(db, keeper, heat.Kind{}, kubernetes.Kind{})
	s.services = service.New(db, s.library, s.catalog, s.inventory, s.targets, keeper)
	s.drafts = designer.New(db, s.library, s.catalog)
	s.webhooks = webhook.New(db, keeper)

	s.metrics = s.newMetrics()
	s.lanes = newLanes(s.metrics, config.MaxRequests)
	s.closing, s.closeSockets = context.WithCancel(context.Background())

	s.echo.IPExtractor = config.clientAddress()
	s.echo.SchemeExtractor = config.scheme()
	s.echo.Use(s.observe, compress(), recoverPanic, s.secureHeaders, s.admit, unescapeParams, s.identify, refuseCrossOrigin())
	s.echo.OnAddRouteHandler = refuseRepeats()
	s.api = newAPI(s.echo)

	s.probeRoutes()
	s.get(static.Prefix+"*", anyone, echo.WrapHandler(static.Handler()))
	s.get("/", auth.Consumer, func(c echo.Context) error { return redirect(c, "/catalog", "") })
	s.signInRoutes()
	s.accountRoutes()
	s.adminRoutes()
	s.accountAPI()
	s.libraryRoutes()
	s.draftRoutes()
	s.canvasRoutes()
	s.inspectorRoutes()
	s.catalogRoutes()
	s.serviceRoutes()
	s.targetRoutes()
	s.webhookRoutes()
	return s
}

// Accounts returns the portal's users.
func (s *Server) Accounts() *account.Accounts { return s.accounts }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.config.restoreHost(r)
	s.echo.ServeHTTP(w, r)
}

// get adds a page. The role is the least that may reach it; the packages below check again, and more finely.
func (s *Server) get(path string, role auth.Role, handler echo.HandlerFunc) {
	s.echo.Match([]string{http.MethodGet, http.MethodHead}, path, handler, require(role))
}

// post adds the target of a form, which is read before the handler runs.
func (s *Server) post(path string, role auth.Role, handler echo.HandlerFunc) {
	s.echo.POST(path, handler, require(role), readForm)
}

// form adds a page that is also the target of its own form.
func (s *Server) form(path string, role auth.Role, handler echo.HandlerFunc) {
	s.get(path, role, handler)
	s.post(path, role, handler)
}

func compress() echo.MiddlewareFunc {
	return middleware.GzipWithConfig(middleware.GzipConfig{
		Level:     gzip.BestSpeed,
		MinLength: 4096,
		Skipper: func(c echo.Context) bool {
			return c.IsWebSocket() || isProbeOrFile(c)
		},
	})
}

// refuseRepeats stops the program at a route that is registered twice, where
// Echo would let the later one replace the earlier in silence.
func refuseRepeats() func(string, echo.Route, echo.HandlerFunc, []echo.MiddlewareFunc) {
	seen := map[[2]string]bool{}
	return func(_ string, route echo.Route, _ echo.HandlerFunc, _ []echo.MiddlewareFunc) {
		key := [2]string{route.Method, route.Path}
		if seen[key] {
			panic("web: two handlers for " + route.Method + " " + route.Path)
		}
		seen[key] = true
	}
}
