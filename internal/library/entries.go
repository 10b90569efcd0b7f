package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

const maxNameLength = 1000

// Entry is an uploaded or fetched file or archive, under the name by which templates import it.
type Entry struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Digest    string    `json:"digest"`
	Path      string    `json:"path" doc:"The main file."`
	Fetched   bool      `json:"fetched" doc:"Whether it came from an allowed host, and not from an upload."`
	UpdatedBy string    `json:"updated_by"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Link returns the path of the entry's page.
func (e Entry) Link() string { return "/library/files/" + url.PathEscape(e.ID) }

// Upload is a types file or an archive to put in the library.
type Upload struct {
	// Name is the profile name, path or URL by which templates import it. The
	// default is the profile that the file declares, or else FileName.
	Name     string
	FileName string
	Data     []byte
	// Replace allows the upload to take the place of other content with the same name.
	Replace bool
}

// Add puts an upload in the library. It may still have problems, such as an import that is yet to be added.
func (l *Library) Add(ctx context.Context, actor auth.Actor, upload Upload) (Entry, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return Entry{}, err
	}
	if upload.FileName == "" && csar.IsYAML(upload.Name) {
		upload.FileName = path.Base(upload.Name)
	}
	bundle, err := csar.Read(upload.FileName, upload.Data)
	if err != nil {
		return Entry{}, fault.InField("file", "This file cannot be read: %v.", err)
	}
	template, _, err := l.checkEntry(ctx, bundle, upload.Name)
	if err != nil {
		return Entry{}, err
	}
	if problem, unreadable := notTOSCA(template); unreadable {
		return Entry{}, fault.InField("file", "This is not a TOSCA file: %s", problem)
	}
	name := cmp.Or(strings.TrimSpace(upload.Name), template.Profile, upload.FileName)
	if name == "" || len(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return Entry{}, fault.InField("name", "Give the name or URL by which templates import this file, in at most %d characters.", maxNameLength)
	}
	names := map[string]string{name: bundle.Entry}
	for _, file := range slices.Backward(template.Files) {
		if _, own := bundle.Files[file.Name]; own && file.Profile != "" {
			names[file.Profile] = file.Name
		}
	}
	for _, builtIn := range tosca.BuiltIns() {
		if _, taken := names[builtIn.Profile]; taken {
			return Entry{}, fault.InField("file", "The profile %s is built in, and cannot be replaced.", builtIn.Profile)
		}
	}
	return l.put(ctx, actor, Entry{Name: name}, bundle, names, upload.Replace)
}

// notTOSCA returns the problem that keeps the entry file from being read at all, if there is one.
func notTOSCA(template *tosca.Template) (tosca.Problem, bool) {
	for _, p := range template.Errors() {
		if p.File == template.Name && (template.Root == nil || p.Code == tosca.CodeVersion) {
			return p, true
		}
	}
	return tosca.Problem{}, false
}

// put stores a bundle as the entry, importable by each of the names, which map to its files.
func (l *Library) put(ctx context.Context, actor auth.Actor, entry Entry, bundle tosca.Bundle, names map[string]string, replace bool) (Entry, error) {
	entry.Digest, entry.Path = digestOf(bundle.Files), bundle.Entry
	entry.UpdatedBy, entry.UpdatedAt = actor.Name, store.Now()
	err := l.write(ctx, func(tx *store.Tx) error {
		action, oldDigest := "library.replace", ""
		err := tx.QueryRow(ctx, `SELECT id, digest FROM library_entries WHERE name = $1`, entry.Name).Scan(&entry.ID, &oldDigest)
		switch {
		case store.IsMissing(err):
			action, entry.ID = "library.add", store.NewID()
		case err != nil:
			return err
		case !replace && oldDigest != entry.Digest:
			return fault.New(fault.Conflict, "The library already has another file named %s. Choose to replace it, or give another name.", entry.Name)
		}
		for file, content := range bundle.Files {
			err := tx.Exec(ctx, `INSERT INTO library_contents (digest, path, content) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
				entry.Digest, file, append([]byte{}, content...))
			if err != nil {
				return err
			}
		}
		err = tx.Exec(ctx, `
			INSERT INTO library_entries (id, name, digest, path, fetched, updated_by, updated_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (id) DO UPDATE SET digest = $3, path = $4, fetched = $5, updated_by = $6, updated_at = $7`,
			entry.ID, entry.Name, entry.Digest, entry.Path, entry.Fetched, actor.ID, entry.UpdatedAt)
		if err != nil {
			return err
		}
		if err := setNames(ctx, tx, entry.ID, names); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: action, Subject: entry.Name, Link: entry.Link(), Detail: entry.Digest})
	})
	return entry, err
}

func setNames(ctx context.Context, tx *store.Tx, entryID string, names map[string]string) error {
	if err := tx.Exec(ctx, `DELETE FROM library_names WHERE entry_id = $1`, entryID); err != nil {
		return err
	}
	for name, file := range names {
		err := tx.Exec(ctx, `INSERT INTO library_names (name, entry_id, path) VALUES ($1, $2, $3)`, name, entryID, file)
		if store.IsDuplicate(err) {
			return fault.New(fault.Conflict, "Another file in the library already provides %s. Replace or remove that one.", name)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func digestOf(files map[string][]byte) string {
	hash := sha256.New()
	for _, file := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %d\n", file, len(files[file]))
		hash.Write(files[file])
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// Remove takes an entry out of the library. Versions that pinned it go on working.
func (l *Library) Remove(ctx context.Context, actor auth.Actor, id string) error {
	entry, err := l.Entry(ctx, actor, id)
	if err != nil {
		return err
	}
	return l.write(ctx, func(tx *store.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM library_entries WHERE id = $1`, id); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "library.remove", Subject: entry.Name})
	})
}

const selectEntries = `
	SELECT e.id, e.name, e.digest, e.path, e.fetched, u.name, e.updated_at
	FROM library_entries e JOIN users u ON u.id = e.updated_by`

func scanEntry(row store.Row) (Entry, error) {
	var e Entry
	err := row.Scan(&e.ID, &e.Name, &e.Digest, &e.Path, &e.Fetched, &e.UpdatedBy, &e.UpdatedAt)
	return e, err
}

// Entries lists the library's entries by name.
func (l *Library) Entries(ctx context.Context, actor auth.Actor) ([]Entry, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	return store.All(ctx, l.db, scanEntry, selectEntries+` ORDER BY e.name`)
}

// Entry returns one entry.
func (l *Library) Entry(ctx context.Context, actor auth.Actor, id string) (Entry, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return Entry{}, err
	}
	entry, err := scanEntry(l.db.QueryRow(ctx, selectEntries+` WHERE e.id = $1`, id))
	if store.IsMissing(err) {
		return Entry{}, fault.New(fault.NotFound, "The library has no such file.")
	}
	return entry, err
}

// Content returns what was uploaded as an entry. It must not be changed.
func (l *Library) Content(ctx context.Context, actor auth.Actor, id string) (tosca.Bundle, error) {
	entry, err := l.Entry(ctx, actor, id)
	if err != nil {
		return tosca.Bundle{}, err
	}
	files, err := l.content(ctx, entry.Digest)
	return tosca.Bundle{Entry: entry.Path, Files: files}, err
}
