// Package csar turns an upload or a file into a bundle, and a bundle into a
// Cloud Service Archive. It reads single templates, zip files and tarballs,
// gzipped or not, and tells them apart by their content.
package csar

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"libretto/internal/tosca"
)

// The limits on what is read.
const (
	MaxSize     = 64 << 20  // of an upload or file as it arrives
	MaxUnpacked = 128 << 20 // of all the files of an archive together
	MaxEntries  = 10_000    // files and folders in an archive
	MaxPath     = 1024      // bytes in the path of one file
)

// DefaultEntry names a single template that arrives without a name.
const DefaultEntry = "service.yaml"

// ErrLimit is wrapped by every error about one of the limits.
var ErrLimit = errors.New("over the limit")

// Read returns the bundle that data holds. A single template becomes a bundle
// of one file, called name; name may be empty. The error is worded for the
// person who sent the file.
func Read(name string, data []byte) (tosca.Bundle, error) {
	if len(data) > MaxSize {
		return tosca.Bundle{}, fmt.Errorf("the file is %w of %d MiB", ErrLimit, MaxSize>>20)
	}
	var (
		found = newContents()
		err   error
	)
	switch {
	case isZip(data):
		err = found.readZip(data)
	case isGzip(data):
		err = found.readGzip(data)
	case isTar(data):
		err = found.readTar(bytes.NewReader(data))
	default:
		return single(name, data), nil
	}
	if err != nil {
		return tosca.Bundle{}, err
	}
	return found.bundle()
}

// ReadFile is Read for a file on disk. A folder is read as an unpacked archive.
func ReadFile(name string) (tosca.Bundle, error) {
	file, err := os.Open(name)
	if err != nil {
		return tosca.Bundle{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return tosca.Bundle{}, err
	}
	if info.IsDir() {
		return ReadFS(os.DirFS(name))
	}
	var data bytes.Buffer
	data.Grow(int(min(info.Size(), MaxSize)) + bytes.MinRead)
	if _, err := data.ReadFrom(io.LimitReader(file, MaxSize+1)); err != nil {
		return tosca.Bundle{}, err
	}
	return Read(filepath.Base(name), data.Bytes())
}

// ReadFS reads the files of an unpacked archive.
func ReadFS(folder fs.FS) (tosca.Bundle, error) {
	found := newContents()
	if err := found.readFolder(folder); err != nil {
		return tosca.Bundle{}, err
	}
	return found.bundle()
}

// IsArchive reports whether Read takes data for an archive.
func IsArchive(data []byte) bool { return isZip(data) || isGzip(data) || isTar(data) }

// CleanPath returns name as bundles spell it: relative, with forward slashes
// and no dot segments. It refuses a name that would leave the bundle.
func CleanPath(name string) (string, error) {
	if len(name) > MaxPath {
		return "", fmt.Errorf("the path %.60q… is %w of %d bytes", name, ErrLimit, MaxPath)
	}
	clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	hasDrive := len(clean) > 1 && clean[1] == ':'
	if path.IsAbs(clean) || hasDrive || clean == ".." || strings.HasPrefix(clean, "../") {
		return "", fmt.Errorf("the path %q leads outside the archive", name)
	}
	if clean == "." || !fs.ValidPath(clean) || strings.ContainsFunc(clean, isControl) {
		return "", fmt.Errorf("%q is not a usable file name", name)
	}
	return clean, nil
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }

func single(name string, data []byte) tosca.Bundle {
	entry, err := CleanPath(path.Base(strings.ReplaceAll(name, `\`, "/")))
	if err != nil {
		entry = DefaultEntry
	}
	return tosca.Bundle{Entry: entry, Files: map[string][]byte{entry: data}}
}

func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// isTar wants a NUL before the magic word, as no template has one: the word
// alone could stand at that place in a description.
func isTar(data []byte) bool {
	const magicAt = 257
	return len(data) > magicAt && bytes.HasPrefix(data[magicAt:], []byte("ustar")) &&
		bytes.IndexByte(data[:magicAt], 0) >= 0
}
