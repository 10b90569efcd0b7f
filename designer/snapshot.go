package designer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"libretto/catalog"
	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// Snapshot is a draft at one revision, checked. It is shared, and must not be changed.
type Snapshot struct {
	Draft
	edit.State // Bundle and Positions

	// Template is what the text says now, with its problems.
	Template *tosca.Template
	// Broken is set while the entry template cannot be read. Good is then the last template that
	// could, and otherwise Template itself.
	Broken bool
	Good   *tosca.Template
	// Missing names the imports that neither the bundle nor the library has.
	Missing []string

	pins library.Pins
}

// Open returns a draft as it is now.
func (d *Drafts) Open(ctx context.Context, actor auth.Actor, id string) (*Snapshot, error) {
	var s *Snapshot
	err := d.inRoom(ctx, actor, id, func(r *room) error {
		s = r.now
		return nil
	})
	return s, err
}

// check brings the templates of a snapshot that is being made in line with its bundle.
func (d *Drafts) check(ctx context.Context, s *Snapshot) (err error) {
	if s.Template, s.pins, err = d.library.Check(ctx, s.Bundle); err != nil {
		return err
	}
	s.Missing = nil
	for _, ref := range s.Template.Missing {
		s.Missing = append(s.Missing, ref.String())
	}
	s.Errors = len(s.Template.Errors())
	if s.Broken = edit.Unreadable(s.Template); !s.Broken {
		s.Good, s.goodRevision, s.Nodes = s.Template, s.Revision, s.Template.Nodes.Len()
	}
	return nil
}

// Source returns the bytes of the entry template.
func (s *Snapshot) Source() []byte { return s.Bundle.Files[s.Bundle.Entry] }

// positionsFile is where an exported archive keeps the positions, out of the way of other tools.
const positionsFile = "TOSCA-Metadata/libretto-positions.json"

// positionsJSON returns nothing if the layout is all automatic.
func positionsJSON(s edit.State) ([]byte, error) {
	if len(s.Positions) == 0 {
		return nil, nil
	}
	return json.Marshal(s.Positions)
}

// An Archive is a draft as a CSAR, with its positions inside.
type Archive struct {
	Name, MediaType string
	Content         []byte
}

// Archive packs the draft in a format: "zip", which is the default, or "tgz".
func (s *Snapshot) Archive(format string) (Archive, error) {
	write, extension, mediaType := csar.WriteZip, ".csar", "application/zip"
	switch format {
	case "", "zip":
	case "tgz":
		write, extension, mediaType = csar.WriteTarball, ".tar.gz", "application/gzip"
	default:
		return Archive{}, fault.New(fault.Invalid, "The format is zip or tgz, not %q.", format)
	}
	bundle := s.Bundle
	positions, err := positionsJSON(s.State)
	if err != nil {
		return Archive{}, err
	}
	if positions != nil {
		bundle.Files = maps.Clone(bundle.Files)
		bundle.Files[positionsFile] = positions
	}
	var content bytes.Buffer
	err = write(&content, bundle)
	return Archive{cmp.Or(catalog.Slugify(s.Name), "draft") + extension, mediaType, content.Bytes()}, err
}

// Submission returns the draft's content, ready to be given an item and a version.
func (d *Drafts) Submission(ctx context.Context, actor auth.Actor, id string) (catalog.Submission, error) {
	s, err := d.Open(ctx, actor, id)
	if err != nil {
		return catalog.Submission{}, err
	}
	positions, err := positionsJSON(s.State)
	return catalog.Submission{Bundle: s.Bundle, Positions: positions, DraftID: s.ID}, err
}
