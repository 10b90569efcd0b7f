package csar

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"libretto/internal/proptest"
	"libretto/internal/tosca"
)

const (
	types    = "tosca_definitions_version: tosca_2_0\n"
	template = types + "service_template: {node_templates: {}}\n"
	metaHead = "CSAR-Version: 2.0\nCreated-By: test\n"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// zipOf and tarOf take names and contents in turn.
func zipOf(t testing.TB, entries ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for entry := range slices.Chunk(entries, 2) {
		file, err := archive.Create(entry[0])
		must(t, err)
		_, err = io.WriteString(file, entry[1])
		must(t, err)
	}
	must(t, archive.Close())
	return out.Bytes()
}

func tarOf(t testing.TB, entries ...string) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for entry := range slices.Chunk(entries, 2) {
		must(t, archive.WriteHeader(&tar.Header{Name: entry[0], Size: int64(len(entry[1]))}))
		_, err := io.WriteString(archive, entry[1])
		must(t, err)
	}
	must(t, archive.Close())
	return out.Bytes()
}

func gzipped(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	stream := gzip.NewWriter(&out)
	_, err := stream.Write(data)
	must(t, err)
	must(t, stream.Close())
	return out.Bytes()
}

func TestRead(t *testing.T) {
	tests := []struct {
		name      string
		entries   []string
		entry     string
		files     int
		refusal   string
		deviation string
	}{
		{name: "no meta", entries: []string{"a.yml", template, "sub/b.yaml", template}, entry: "a.yml", files: 2},
		{name: "meta at the root", entries: []string{"TOSCA.meta", metaHead + "Entry-Definitions: d/a.yaml ", "d/a.yaml", template}, entry: "d/a.yaml", files: 2},
		{name: "meta as Windows saves it", entry: "d/a.yaml", files: 2, entries: []string{
			`TOSCA-Metadata\TOSCA.meta`, "\ufeffEntry-Definitions: d\\a.yaml\r\nCSAR-Version: 2.0\r\nCreated-By: x\r\n", `d\`, "", `d\a.yaml`, template}},
		{name: "continued value and later blocks", entry: "my app.yaml", files: 2, entries: []string{
			"TOSCA.meta", metaHead + "Entry-Definitions: my\n   app.yaml\n\nEntry-Definitions: no.yaml\n", "my app.yaml", template}},
		{name: "meta without an entry", entries: []string{"TOSCA.meta", metaHead, "a.yaml", template}, entry: "a.yaml", files: 2},
		{name: "compressed on a Mac", entry: "a.yaml", files: 2, entries: []string{
			"app/", "", "app/a.yaml", template, "app/run.sh", "", "app/.DS_Store", "", "app/._a.yaml", "", "__MACOSX/app/x", ""}},
		{name: "dot prefix", entries: []string{"./", "", "./a.yaml", template}, entry: "a.yaml", files: 1},
		{name: "inputs beside the template", entries: []string{"a.yaml", "x: 1", "b.yaml", template}, entry: "b.yaml", files: 2},
		{name: "types beside the template", entries: []string{"a.yaml", types, "b.yaml", template}, entry: "b.yaml", files: 2, deviation: "2 TOSCA files"},
		{name: "1.x without meta or name", entries: []string{"a.yaml", "tosca_definitions_version: tosca_simple_yaml_1_3"}, entry: "a.yaml", files: 1, deviation: "template_name"},
		{name: "1.x meta without its version", entries: []string{"TOSCA.meta", "CSAR-Version: 1.1", "a.yaml", template}, entry: "a.yaml", files: 2, deviation: "TOSCA-Meta-File-Version is missing"},
		{name: "unknown version", entries: []string{"TOSCA.meta", "CSAR-Version: 9\nCreated-By: x", "a.yaml", template}, entry: "a.yaml", files: 2, deviation: `is "9"`},
		{name: "missing substitute", entries: []string{"TOSCA.meta", metaHead + "Other-Definitions: b.yaml", "a.yaml", template}, entry: "a.yaml", files: 2, deviation: `names "b.yaml"`},
		{name: "two templates", entries: []string{"a.yaml", template, "b.yaml", template}, refusal: "both a.yaml and b.yaml"},
		{name: "two metas", entries: []string{"TOSCA.meta", "", "TOSCA-Metadata/TOSCA.meta", "", "a.yaml", template}, refusal: "only one"},
		{name: "missing entry", entries: []string{"TOSCA.meta", metaHead + "Entry-Definitions: b.yaml", "a.yaml", template}, refusal: `TOSCA.meta:3: Entry-Definitions names "b.yaml"`},
		{name: "entry outside", entries: []string{"TOSCA.meta", "Entry-Definitions: ../a.yaml", "a.yaml", template}, refusal: "not in the archive"},
		{name: "no template", entries: []string{"notes.txt", "x"}, refusal: "no template"},
		{name: "parent path", entries: []string{"a.yaml", template, "x/../../b", ""}, refusal: "outside the archive"},
		{name: "parent path with backslashes", entries: []string{`..\b`, ""}, refusal: "outside the archive"},
		{name: "absolute path", entries: []string{"/b", ""}, refusal: "outside the archive"},
		{name: "drive", entries: []string{`C:\b`, ""}, refusal: "outside the archive"},
		{name: "a file twice", entries: []string{"a.yaml", template, "./a.yaml", ""}, refusal: "a.yaml twice"},
	}
	for _, test := range tests {
		tarball := tarOf(t, test.entries...)
		for format, data := range map[string][]byte{"zip": zipOf(t, test.entries...), "tar": tarball, "tgz": gzipped(t, tarball)} {
			t.Run(test.name+"/"+format, func(t *testing.T) {
				b, err := Read("upload", data)
				if test.refusal != "" {
					if err == nil || !strings.Contains(err.Error(), test.refusal) {
						t.Fatalf("got %v, want a refusal with %q", err, test.refusal)
					}
					return
				}
				must(t, err)
				if b.Entry != test.entry || len(b.Files) != test.files {
					t.Errorf("got entry %q of %v", b.Entry, slices.Sorted(maps.Keys(b.Files)))
				}
				found := Deviations(b)
				if (len(found) > 0) != (test.deviation != "") || !strings.Contains(fmt.Sprint(found), test.deviation) {
					t.Errorf("deviations are %v, want %q", found, test.deviation)
				}
			})
		}
	}
}

func TestSingleTemplate(t *testing.T) {
	text := "#" + strings.Repeat(" ", 256) + "ustar\n" + template
	for name, want := range map[string]string{"": DefaultEntry, "..": DefaultEntry, `C:\x\shop.yml`: "shop.yml", "../a.yaml": "a.yaml"} {
		b, err := Read(name, []byte(text))
		must(t, err)
		if b.Entry != want || string(b.Files[want]) != text {
			t.Errorf("%q became %q", name, b.Entry)
		}
	}
}

func TestWindowsFileNames(t *testing.T) {
	b, err := Read("", zipOf(t, "caf\x82.yaml", template))
	must(t, err)
	if b.Entry != "café.yaml" {
		t.Errorf("the entry is %q", b.Entry)
	}
}

func TestLinks(t *testing.T) {
	withLink := func(kind byte, target string) []byte {
		out := bytes.NewBuffer(tarOf(t, "a.yaml", template)[:1024])
		archive := tar.NewWriter(out)
		must(t, archive.WriteHeader(&tar.Header{Name: "d/b", Typeflag: kind, Linkname: target}))
		must(t, archive.Close())
		return out.Bytes()
	}
	b, err := Read("", withLink(tar.TypeLink, "./a.yaml"))
	if err != nil || string(b.Files["d/b"]) != template {
		t.Errorf("a second name of a file gave %q, %v", b.Files["d/b"], err)
	}
	for _, kind := range []byte{tar.TypeLink, tar.TypeSymlink} {
		if _, err := Read("", withLink(kind, "../elsewhere")); err == nil || !strings.Contains(err.Error(), "d/b is a link") {
			t.Errorf("a link to the outside gave %v", err)
		}
	}
}

func TestLimits(t *testing.T) {
	var many []string
	for i := range MaxEntries + 1 {
		many = append(many, fmt.Sprint(i, "/"), "")
	}
	var bigTar, bigZip bytes.Buffer
	must(t, tar.NewWriter(&bigTar).WriteHeader(&tar.Header{Name: "big", Size: MaxUnpacked + 1}))
	archive := zip.NewWriter(&bigZip)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "big", UncompressedSize64: MaxUnpacked + 1})
	must(t, err)
	must(t, archive.Close())

	for name, data := range map[string][]byte{
		"upload":      make([]byte, MaxSize+1),
		"zip entries": zipOf(t, many...),
		"tar entries": tarOf(t, many...),
		"zip size":    bigZip.Bytes(),
		"tar size":    gzipped(t, bigTar.Bytes()),
		"path":        zipOf(t, strings.Repeat("a", MaxPath+1), ""),
	} {
		if _, err := Read("", data); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDamage(t *testing.T) {
	for name, data := range map[string][]byte{"zip": zipOf(t, "a.yaml", template), "tgz": gzipped(t, tarOf(t, "a.yaml", template))} {
		if _, err := Read("", data[:len(data)-5]); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("a cut %s gave %v", name, err)
		}
	}
}

func TestReadFile(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "a.yaml"), []byte(template), 0o600))
	must(t, os.WriteFile(filepath.Join(folder, "run.sh"), nil, 0o600))
	for name, files := range map[string]int{folder: 2, filepath.Join(folder, "a.yaml"): 1} {
		b, err := ReadFile(name)
		if err != nil || b.Entry != "a.yaml" || len(b.Files) != files {
			t.Errorf("%s gave %v, %v", name, b, err)
		}
	}
}

func TestMetaSurvivesARenamedEntry(t *testing.T) {
	text := "CSAR-Version: 2.0\r\nEntry-Definitions: old.yaml\r\nOther-Definitions: \"a b.yaml\" c.yaml\r\n\r\nX-Vendor: kept\r\n"
	var out bytes.Buffer
	must(t, WriteZip(&out, tosca.Bundle{Entry: "new.yaml", Files: map[string][]byte{
		"TOSCA.meta": []byte(text), "new.yaml": []byte(template), "a b.yaml": []byte(template), "c.yaml": nil}}))
	b, err := Read("", out.Bytes())
	must(t, err)
	if got := string(b.Files["TOSCA.meta"]); got != strings.Replace(text, "old", "new", 1) {
		t.Errorf("TOSCA.meta is %q", got)
	}
	if got := OtherDefinitions(b); !slices.Equal(got, []string{"a b.yaml", "c.yaml"}) {
		t.Errorf("other definitions are %q", got)
	}
}

func TestRoundTrip(t *testing.T) {
	names := rapid.StringMatching(`([a-zé世 ]{1,60}/){0,3}[a-zA-Zü "#-]{1,12}\.(yaml|sh)`)
	proptest.Check(t, func(t *rapid.T) {
		files := rapid.MapOfN(names, rapid.SliceOf(rapid.Byte()), 1, 8).Draw(t, "files")
		entry := rapid.SampledFrom(slices.Sorted(maps.Keys(files))).Draw(t, "entry")
		for _, write := range []func(io.Writer, tosca.Bundle) error{WriteZip, WriteTarball} {
			var first, second bytes.Buffer
			if err := write(&first, tosca.Bundle{Entry: entry, Files: files}); err != nil {
				t.Fatal(err)
			}
			b, err := Read("", first.Bytes())
			if err != nil {
				t.Fatal(err)
			}
			if err := write(&second, b); err != nil || !bytes.Equal(first.Bytes(), second.Bytes()) {
				t.Fatalf("writing again gave another archive, or %v", err)
			}
			if found := Deviations(b); len(found) > 0 {
				t.Fatalf("our own archive deviates: %v", found)
			}
			delete(b.Files, metaFolder+"/"+metaName)
			if b.Entry != entry || !maps.EqualFunc(b.Files, files, bytes.Equal) {
				t.Fatalf("got %v", b)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	entries := []string{"w/TOSCA.meta", metaHead + "Entry-Definitions: a.yaml\nOther-Definitions: \"d/b\"", "w/a.yaml", template, "w/d/b", ""}
	f.Add([]byte(template))
	f.Add(zipOf(f, entries...))
	f.Add(tarOf(f, entries...))
	f.Add(gzipped(f, tarOf(f, entries...)))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := Read("a.yaml", data)
		if err != nil {
			return
		}
		for name := range b.Files {
			if !filepath.IsLocal(name) {
				t.Fatalf("%q leaves the bundle", name)
			}
		}
		Deviations(b)
		var out bytes.Buffer
		must(t, WriteZip(&out, b))
		again, err := Read("", out.Bytes())
		must(t, err)
		if again.Entry != b.Entry {
			t.Fatalf("the entry %q came back as %q", b.Entry, again.Entry)
		}
	})
}
