package e2e

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// encodings returns a secret as it is, in hexadecimal, and in Base64 at each offset, all in lower case.
func encodings(secret string) []string {
	forms := []string{secret, hex.EncodeToString([]byte(secret))}
	for offset := range 3 {
		whole := []byte(secret[offset:][:(len(secret)-offset)/3*3])
		forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	for i, form := range forms {
		forms[i] = strings.ToLower(form)
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// unpacked returns content, followed by what is in it if it is an archive.
func unpacked(content []byte) []byte {
	all := bytes.NewBuffer(slices.Clone(content))
	if stream, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		_, _ = all.ReadFrom(stream)
	}
	if archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err == nil {
		for _, entry := range archive.File {
			if file, err := entry.Open(); err == nil {
				_, _ = all.ReadFrom(file)
			}
		}
	}
	return all.Bytes()
}

// leakIn returns the surroundings of the first of the secrets in content, or "".
func leakIn(content []byte, secrets ...string) string {
	content = bytes.ToLower(unpacked(content))
	for _, secret := range secrets {
		for _, form := range encodings(secret) {
			if at := bytes.Index(content, []byte(form)); at >= 0 {
				return string(content[max(at-200, 0):min(at+80, len(content))])
			}
		}
	}
	return ""
}

func TestLeaksAreFoundInEveryForm(t *testing.T) {
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	file, _ := packer.Create("file")
	_, _ = io.WriteString(file, strings.Repeat(marked("zip"), 9))
	_ = packer.Close()
	forms := []string{url.QueryEscape(marked("url")), fmt.Sprintf("%+q", marked("quoted")), fmt.Sprintf("%X", mark), archive.String()}
	for _, before := range []string{"", "a", "ab"} {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(before+marked("base64"))))
	}
	for _, form := range forms {
		if leakIn([]byte(form), mark) == "" {
			t.Errorf("the mark is not found in %q", form)
		}
	}
}

func wantInNoFile(t *testing.T, folder string, secrets ...string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if leak := leakIn(content, secrets...); leak != "" {
			t.Errorf("%s has a secret: %q", entry.Name(), leak)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
