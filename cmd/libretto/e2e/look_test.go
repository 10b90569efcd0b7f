package e2e

import (
	"os"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

// TestLook opens pages as the admin of a new installation, wide and narrow. PAGES lists other paths to look at.
func TestLook(t *testing.T) {
	paths := strings.Fields(os.Getenv("PAGES"))
	if len(paths) == 0 {
		paths = []string{
			"/account", "/admin/users", "/admin/teams", "/admin/hosts", "/admin/audit",
			"/catalog", "/services", "/drafts", "/reviews", "/inventory", "/library", "/library/files", "/nowhere",
		}
	}
	page := portaltest.Start(t).AddUser("ada", auth.Admin).Browse()
	for _, path := range paths {
		page.Go(path)
		lookOver(t, page, strings.Trim(path, "/"))
	}
}
