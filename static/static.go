// Package static embeds and serves the style sheets, scripts and icons.
//
// The sheets in css/base and then those in css are served as one, app.css.
// The scripts in js and all of vendor are made from ts by build.mjs.
package static

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:embed css js vendor favicon.svg
var files embed.FS

// Prefix is the path under which Handler expects to be mounted.
const Prefix = "/static/"

// Path returns the URL path of a file. It changes whenever any file does, so browsers may keep files for good.
func Path(name string) string { return Prefix + fingerprint() + "/" + name }

var fingerprint = sync.OnceValue(func() string {
	hash := sha256.New()
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := files.ReadFile(name) // a folder adds only its name
		hash.Write([]byte(name))
		hash.Write(content)
		return nil
	})
	return hex.EncodeToString(hash.Sum(nil)[:5])
})

var icons = sync.OnceValue(func() map[string]string {
	var shapes map[string]string
	source, _ := files.ReadFile("vendor/lucide.json")
	if err := json.Unmarshal(source, &shapes); err != nil {
		panic("vendor/lucide.json is damaged; run make generate: " + err.Error())
	}
	return shapes
})

// Icon returns the SVG elements of a Lucide icon, to be stroked on a grid of 24 by 24, or "" if there is no such icon.
func Icon(name string) string { return icons()[name] }

func read(name string) ([]byte, error) {
	if name == "app.css" {
		return styleSheet(), nil
	}
	if icon, ok := strings.CutPrefix(name, "icons/"); ok && Icon(icon) != "" {
		return []byte(`<svg xmlns="http://www.w3.org/2000/svg" id="icon" viewBox="0 0 24 24">` + Icon(icon) + `</svg>`), nil
	}
	return files.ReadFile(name)
}

func styleSheet() []byte {
	var all []byte
	for _, pattern := range []string{"css/base/*.css", "css/*.css"} {
		names, _ := fs.Glob(files, pattern)
		for _, name := range names {
			sheet, _ := files.ReadFile(name)
			all = append(append(all, sheet...), '\n')
		}
	}
	return all
}

// Handler serves the files at the paths that Path returns.
func Handler() http.Handler {
	var compressed sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		version, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix), "/")
		content, err := read(name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		header := w.Header()
		header.Set("Content-Type", contentType(name))
		header.Set("Vary", "Accept-Encoding")
		if version == fingerprint() {
			header.Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			packed, _ := compressed.LoadOrStore(name, sync.OnceValue(func() []byte { return compress(content) }))
			header.Set("Content-Encoding", "gzip")
			_, _ = w.Write(packed.(func() []byte)())
			return
		}
		_, _ = w.Write(content)
	})
}

func contentType(name string) string {
	if strings.HasPrefix(name, "icons/") {
		return "image/svg+xml"
	}
	return mime.TypeByExtension(path.Ext(name))
}

func compress(content []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(content) // a bytes.Buffer does not fail
	_ = writer.Close()
	return packed.Bytes()
}
