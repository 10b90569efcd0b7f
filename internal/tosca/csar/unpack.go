package csar

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"libretto/internal/tosca"
)

var (
	errTooMany = fmt.Errorf("the archive is %w of %d entries", ErrLimit, MaxEntries)
	errTooBig  = fmt.Errorf("the archive is %w of %d MiB when unpacked", ErrLimit, MaxUnpacked>>20)
)

// contents collects the files of an archive within the limits.
type contents struct {
	files   map[string][]byte
	entries int
	size    int64
}

func newContents() *contents { return &contents{files: map[string][]byte{}} }

// add takes one entry. Its size is charged before a byte of it is read.
func (c *contents) add(name string, mode fs.FileMode, size int64, open func() (io.ReadCloser, error)) error {
	if c.entries++; c.entries > MaxEntries {
		return errTooMany
	}
	if size < 0 || size > MaxUnpacked-c.size {
		return errTooBig
	}
	c.size += size
	if mode.IsDir() || strings.HasSuffix(name, `\`) {
		return nil
	}
	name, err := CleanPath(name)
	if err != nil {
		return err
	}
	if isLitter(name) {
		return nil
	}
	if !mode.IsRegular() {
		return fmt.Errorf("%s is a link or a device; an archive can hold only files and folders", name)
	}
	if _, taken := c.files[name]; taken {
		return fmt.Errorf("the archive holds %s twice", name)
	}
	file, err := open()
	if err != nil {
		return damaged(err)
	}
	defer file.Close()
	// Reading past the end is what makes a zip entry verify its checksum.
	data, err := io.ReadAll(io.LimitReader(file, size+1))
	if err != nil {
		return damaged(err)
	}
	c.files[name] = data
	return nil
}

// isLitter reports whether a file manager or git added the file, not its author.
func isLitter(name string) bool {
	base := path.Base(name)
	folders := strings.Split(path.Dir(name), "/")
	return base == ".DS_Store" || base == "Thumbs.db" || strings.HasPrefix(base, "._") ||
		slices.Contains(folders, "__MACOSX") || slices.Contains(folders, ".git")
}

func damaged(err error) error { return fmt.Errorf("the archive is damaged: %w", err) }

func (c *contents) readZip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // CleanPath names the path
		return damaged(err)
	}
	if err := checkDirectory(archive.File); err != nil {
		return err
	}
	for _, file := range archive.File {
		const encrypted = 1
		if file.Flags&encrypted != 0 {
			return errors.New("the archive is protected by a password; send it without one")
		}
		name := file.Name
		if !utf8.ValidString(name) { // the zip format's original encoding, which Windows still writes
			if name, err = charmap.CodePage437.NewDecoder().String(name); err != nil {
				return damaged(err)
			}
		}
		if err := c.add(name, file.Mode(), int64(file.UncompressedSize64), file.Open); err != nil { //nolint:gosec // bounded by checkDirectory
			return err
		}
	}
	return nil
}

// checkDirectory refuses a zip file from its table of contents, before anything is inflated.
func checkDirectory(files []*zip.File) error {
	if len(files) > MaxEntries {
		return errTooMany
	}
	var total uint64
	for _, file := range files {
		if file.UncompressedSize64 > MaxUnpacked-total {
			return errTooBig
		}
		total += file.UncompressedSize64
	}
	return nil
}

func (c *contents) readGzip(data []byte) error {
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return damaged(err)
	}
	// Headers are not charged to any file, so the stream has a bound of its own.
	bounded := &io.LimitedReader{R: stream, N: MaxUnpacked + MaxEntries*4096}
	if err = c.readTar(bounded); err == nil {
		if _, err = io.Copy(io.Discard, bounded); err != nil { // the checksum comes last
			err = damaged(err)
		}
	}
	if bounded.N == 0 {
		return errTooBig
	}
	return err
}

func (c *contents) readTar(stream io.Reader) error {
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // CleanPath names the path
			if c.entries == 0 {
				return errors.New("the file is not a tarball; send a template, a zip file or a tarball")
			}
			return damaged(err)
		}
		if err := c.addTarEntry(header, archive); err != nil {
			return err
		}
	}
}

func (c *contents) addTarEntry(header *tar.Header, body io.Reader) error {
	mode, size := header.FileInfo().Mode(), header.Size
	switch header.Typeflag {
	case tar.TypeXGlobalHeader: // git archive starts with one
		mode = fs.ModeDir
	case tar.TypeLink: // tar stores a file with two names once
		original, ok := c.files[path.Clean(header.Linkname)]
		if !ok {
			mode = fs.ModeSymlink
		}
		body, size = bytes.NewReader(original), int64(len(original))
	}
	return c.add(header.Name, mode, size, func() (io.ReadCloser, error) { return io.NopCloser(body), nil })
}

func (c *contents) readFolder(folder fs.FS) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return c.add(name, info.Mode(), info.Size(), func() (io.ReadCloser, error) { return folder.Open(name) })
	})
}

func (c *contents) bundle() (tosca.Bundle, error) {
	if len(c.files) == 0 {
		return tosca.Bundle{}, errors.New("the archive is empty")
	}
	files := unwrap(c.files)
	entry, err := findEntry(files)
	if err != nil {
		return tosca.Bundle{}, err
	}
	return tosca.Bundle{Entry: entry, Files: files}, nil
}

// unwrap removes the folders that hold everything else, which is what
// compressing a folder, and not its contents, leaves.
func unwrap(files map[string][]byte) map[string][]byte {
	var shared []string
	first := true
	for name := range files {
		folders := strings.Split(name, "/")
		folders = folders[:len(folders)-1]
		if first {
			shared, first = folders, false
		}
		n := 0
		for n < min(len(shared), len(folders)) && shared[n] == folders[n] && !strings.EqualFold(shared[n], metaFolder) {
			n++
		}
		shared = shared[:n]
	}
	if len(shared) == 0 {
		return files
	}
	prefix := strings.Join(shared, "/") + "/"
	inner := make(map[string][]byte, len(files))
	for name, data := range files {
		inner[strings.TrimPrefix(name, prefix)] = data
	}
	return inner
}
