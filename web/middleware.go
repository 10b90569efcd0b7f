package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/internal/fault"
	"libretto/internal/tosca/csar"
)

// Limits on the body of a form.
const (
	maxAnonymousForm = maxSmallBody
	maxForm          = csar.MaxSize + 1<<20
	maxFormInMemory  = 8 << 20
)

var (
	errFormTooLarge          = fault.New(fault.TooLarge, "What you sent is too large: the limit for an upload is %d MiB.", csar.MaxSize>>20)
	errAnonymousFormTooLarge = fault.New(fault.TooLarge, "What you sent is too large: the limit is %d KiB until you sign in.", maxAnonymousForm>>10)
)

func recoverPanic(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if reason := recover(); reason != nil {
				err = fmt.Errorf("panic: %v\n%s", reason, debug.Stack())
			}
		}()
		return next(c)
	}
}

// secureHeaders allows no inline script at all. The nonce is for the style sheets that the source editor makes.
func (s *Server) secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		nonce, header := rand.Text(), c.Response().Header()
		header.Set("Content-Security-Policy", "default-src 'self'; style-src 'self' 'nonce-"+nonce+"'; img-src 'self' data:; "+
			"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		// On localhost the promise would bind every other server of the machine too.
		if home := s.link(c, ":"); strings.HasPrefix(home, "https://") && !strings.HasPrefix(home, "https://localhost:") {
			header.Set("Strict-Transport-Security", "max-age=31536000")
		}
		c.SetRequest(c.Request().WithContext(templ.WithNonce(c.Request().Context(), nonce)))
		return next(c)
	}
}

// unescapeParams is needed because Echo matches the escaped path whenever that differs from the usual escaping.
func unescapeParams(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().URL.RawPath != "" {
			values := c.ParamValues()
			for i, value := range values {
				values[i], _ = url.PathUnescape(value) // net/http has refused a path that is badly escaped
			}
		}
		return next(c)
	}
}

// refuseCrossOrigin defends against forged requests by the headers that
// browsers add to them, Sec-Fetch-Site and Origin, so forms carry no token.
func refuseCrossOrigin() echo.MiddlewareFunc {
	protection := http.NewCrossOriginProtection()
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if protection.Check(c.Request()) != nil {
				return fault.New(fault.Forbidden, "This request came from another site, and was refused.")
			}
			return next(c)
		}
	}
}

type actorKey struct{}

// identify finds out who is asking. A request without a valid credential goes on as nobody's.
func (s *Server) identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if isProbeOrFile(c) {
			return next(c)
		}
		actor, err := s.authenticate(c.Request())
		if err != nil {
			return err
		}
		exchangeOf(c.Request().Context()).user = actor.Name
		c.SetRequest(c.Request().WithContext(context.WithValue(c.Request().Context(), actorKey{}, actor)))
		return next(c)
	}
}

// authenticate returns who a request's credential stands for now. A long-lived connection asks again from time to time.
func (s *Server) authenticate(r *http.Request) (auth.Actor, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return s.accounts.Authenticate(r.Context(), account.APIToken, strings.TrimSpace(token))
	}
	if session := cookie(r, sessionCookie); session != "" {
		return s.accounts.Authenticate(r.Context(), account.Session, session)
	}
	return auth.Actor{}, nil
}

func actorOf(ctx context.Context) auth.Actor {
	actor, _ := ctx.Value(actorKey{}).(auth.Actor)
	return actor
}

// caller returns the two arguments with which every call below begins.
func caller(c echo.Context) (context.Context, auth.Actor) {
	ctx := c.Request().Context()
	return ctx, actorOf(ctx)
}

func require(role auth.Role) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if _, actor := caller(c); role != anyone && !actor.Is(role) {
				return actor.Require(role)
			}
			return next(c)
		}
	}
}

// readForm parses the form first, because FormValue would show one that is cut short as empty.
func readForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, limit, refusal := c.Request(), int64(maxForm), errFormTooLarge
		if !actorOf(r.Context()).SignedIn() {
			limit, refusal = maxAnonymousForm, errAnonymousFormTooLarge
		}
		if r.ContentLength > limit {
			return refusal
		}
		r.Body = http.MaxBytesReader(c.Response(), r.Body, limit)
		err := r.ParseForm()
		if err == nil {
			if err = r.ParseMultipartForm(maxFormInMemory); err == nil {
				defer func() { _ = r.MultipartForm.RemoveAll() }()
			}
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return refusal
		} else if err != nil && !errors.Is(err, http.ErrNotMultipart) {
			return fault.New(fault.Invalid, "The form cannot be read: %v.", err)
		}
		return next(c)
	}
}
