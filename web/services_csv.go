package web

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"libretto/catalog/service"
	"libretto/internal/auth"
)

const csvType = "text/csv; charset=utf-8"

func (s *Server) exportServices(c echo.Context) error {
	ctx, actor := caller(c)
	filter, err := fromQuery[service.Filter](c)
	if err != nil {
		return err
	}
	attachment(c, "services.csv")
	c.Response().Header().Set(echo.HeaderContentType, csvType)
	return s.writeServices(ctx, actor, filter, c.Response())
}

func (s *Server) writeServices(ctx context.Context, actor auth.Actor, filter service.Filter, to io.Writer) error {
	w := csv.NewWriter(to)
	if err := w.Write([]string{"id", "name", "item", "version", "target", "state", "team", "shared", "revision", "created_at", "updated_at"}); err != nil {
		return err
	}
	for one, err := range s.services.All(ctx, actor, filter) {
		if err != nil {
			return err
		}
		err = w.Write([]string{
			one.ID, inert(one.Name), one.Item, one.Version, one.Target, string(one.State), inert(one.Team.Name), strconv.FormatBool(one.Shared),
			strconv.FormatInt(one.Revision, 10), one.CreatedAt.Format(time.RFC3339), one.UpdatedAt.Format(time.RFC3339),
		})
		if err != nil {
			return err
		}
	}
	w.Flush()
	return w.Error()
}

// inert keeps a spreadsheet from reading a name as a formula.
func inert(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
