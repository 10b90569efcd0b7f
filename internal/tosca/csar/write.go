package csar

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"libretto/internal/tosca"
)

// WriteZip writes b as a zip CSAR. Files keep their bytes, and the same bundle
// always gives the same archive. TOSCA.meta is added if b has none.
func WriteZip(w io.Writer, b tosca.Bundle) error {
	archive := zip.NewWriter(w)
	err := eachFile(b, func(name string, data []byte) error {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: fixedTime()}
		header.SetMode(modeOf(data))
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}

// WriteTarball is WriteZip for a gzipped tarball.
func WriteTarball(w io.Writer, b tosca.Bundle) error {
	stream := gzip.NewWriter(w)
	archive := tar.NewWriter(stream)
	err := eachFile(b, func(name string, data []byte) error {
		header := &tar.Header{Name: name, Size: int64(len(data)), Mode: int64(modeOf(data)), ModTime: fixedTime()}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err := archive.Write(data)
		return err
	})
	if err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return stream.Close()
}

// fixedTime is the earliest that a zip file can hold.
func fixedTime() time.Time { return time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) }

// modeOf keeps scripts runnable, though a bundle has no file modes.
func modeOf(data []byte) fs.FileMode {
	if bytes.HasPrefix(data, []byte("#!")) {
		return 0o755
	}
	return 0o644
}

// eachFile yields TOSCA.meta first, for readers that stream, then the rest by name.
func eachFile(b tosca.Bundle, write func(name string, data []byte) error) error {
	if _, ok := b.Files[b.Entry]; !ok {
		return fmt.Errorf("the bundle lacks its entry, %q", b.Entry)
	}
	metaPath, metaText, err := metaFor(b)
	if err != nil {
		return err
	}
	if err := write(metaPath, metaText); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		if name == metaPath {
			continue
		}
		clean, err := CleanPath(name)
		if err != nil {
			return err
		}
		if err := write(clean, b.Files[name]); err != nil {
			return err
		}
	}
	return nil
}

// metaFor returns a TOSCA.meta that names b's entry: b's own, changed in that
// one line if the entry has been renamed, or a new one.
func metaFor(b tosca.Bundle) (string, []byte, error) {
	m, err := readMeta(b.Files)
	if err != nil {
		return "", nil, err
	}
	entryLine := keyEntry + ": " + b.Entry + "\n"
	if strings.TrimSpace(b.Entry) != b.Entry {
		entryLine = keyEntry + `: "` + b.Entry + "\"\n"
	}
	if m.path == "" {
		head := keyVersion + ": 2.0\n"
		if isSimpleProfile(b.Files[b.Entry]) {
			head = keyMetaVersion + ": 1.1\n" + keyVersion + ": 1.1\n"
		}
		return metaFolder + "/" + metaName, []byte(head + keyCreatedBy + ": Libretto\n" + entryLine), nil
	}
	if entry, err := findEntry(b.Files); err == nil && entry == b.Entry {
		return m.path, b.Files[m.path], nil
	}
	text := strings.TrimPrefix(string(b.Files[m.path]), "\ufeff")
	if strings.Contains(text, "\r\n") {
		entryLine = strings.Replace(entryLine, "\n", "\r\n", 1)
	}
	lines := slices.Collect(strings.Lines(text))
	switch old := m.get(keyEntry); {
	case old.line > 0:
		lines = slices.Replace(lines, old.line-1, old.lastLine, entryLine)
	case len(m.pairs) > 0:
		lines = slices.Insert(lines, m.pairs[0].line-1, entryLine)
	default:
		lines = slices.Insert(lines, 0, entryLine)
	}
	return m.path, []byte(strings.Join(lines, "")), nil
}
