package static

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// An unknown icon is drawn as a box, which is right for one that a template names but hides a typing error of ours.
func TestNamedIconsExist(t *testing.T) {
	named, module, checked := regexp.MustCompile(`\b(?:Icon|icon|Empty)\("([a-z0-9-]+)"`), os.DirFS(".."), 0
	for _, root := range []string{"views", "static/ts"} {
		err := fs.WalkDir(module, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_templ.go") {
				return err
			}
			source, err := fs.ReadFile(module, path)
			for _, match := range named.FindAllStringSubmatch(string(source), -1) {
				if checked++; Icon(match[1]) == "" {
					t.Errorf("%s: Lucide has no icon %q", path, match[1])
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Error("no use of an icon was found")
	}
}
