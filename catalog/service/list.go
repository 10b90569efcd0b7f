package service

import (
	"context"
	"iter"
	"slices"
	"strings"
	"unicode"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/target"
)

// pageSize is the number of services on a page of a list.
const pageSize = 50

// A Filter narrows a list of services.
type Filter struct {
	Text    string `query:"q" maxLength:"200" doc:"Words, each of which must begin a word of the name."`
	Item    string `query:"item" doc:"An item's slug. Whoever manages the item gets the services of every team."`
	Version string `query:"version"`
	Custom  bool   `query:"custom" doc:"Only services that were made from a draft."`
	Team    string `query:"team" doc:"A team's id."`
	Target  string `query:"target" doc:"A target's name, or inventory."`
	State   string `query:"state" enum:"waiting,recorded,creating,running,updating,failed,removing,removed" doc:"By default, all but the removed."`
	Before  string `query:"before" doc:"The next of the previous page."`
}

// List returns a page of services, newest first, and the Before of the next page if there is one.
func (s *Services) List(ctx context.Context, actor auth.Actor, f Filter) (page []Service, next string, err error) {
	return s.list(ctx, actor, f, pageSize)
}

// All yields every service that a filter lets through, reading a page at a time.
func (s *Services) All(ctx context.Context, actor auth.Actor, f Filter) iter.Seq2[Service, error] {
	return func(yield func(Service, error) bool) {
		for {
			page, next, err := s.list(ctx, actor, f, 1000)
			if err != nil {
				yield(Service{}, err)
				return
			}
			for _, service := range page {
				if !yield(service, nil) {
					return
				}
			}
			if f.Before = next; next == "" {
				return
			}
		}
	}
}

func (s *Services) list(ctx context.Context, actor auth.Actor, f Filter, size int) ([]Service, string, error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return nil, "", err
	}
	words := wordsOf(f.Text)
	rare, err := s.rareWord(ctx, words)
	if err != nil {
		return nil, "", err
	}
	var args store.Args
	query := selectServices
	// With a rare word, its few services are the best way in. Appending nothing
	// to the other columns keeps the database from preferring their indexes.
	unindexed := ""
	if rare != "" {
		query += ` AND s.id IN (SELECT service_id FROM service_words WHERE ` + begins(&args, rare) + `)`
		unindexed = ` || ''`
	}
	equals := func(column, value string) { query += ` AND s.` + column + unindexed + ` = ` + args.Add(value) }

	everyTeam := actor.Is(auth.Admin)
	if !everyTeam && f.Item != "" {
		if everyTeam, err = s.manages(ctx, actor, f.Item); err != nil {
			return nil, "", err
		}
	}
	switch {
	case f.Team != "" && (everyTeam || actor.InTeam(f.Team)):
		equals("team_id", f.Team)
	case f.Team != "":
		return []Service{}, "", nil
	case !everyTeam:
		query += ` AND s.team_id` + unindexed + ` IN ` + args.In(actor.TeamIDs())
	}
	if f.Item != "" || f.Custom {
		equals("item", f.Item)
	}
	if f.Version != "" {
		equals("version", f.Version)
	}
	if f.Target != "" {
		equals("target", f.Target)
	}
	if f.State != "" {
		equals("state", f.State)
	} else {
		query += ` AND s.state <> ` + args.Add(string(target.Removed))
	}
	for _, word := range words {
		query += ` AND s.words LIKE ` + args.Add("% "+word+"%") // a word has no wildcards
	}
	if text := strings.TrimSpace(f.Text); text != "" && len(words) == 0 {
		query += ` AND s.name LIKE ` + args.Add("%"+store.Like(text)+"%") + ` ESCAPE '\'`
	}
	if f.Before != "" {
		query += ` AND s.id < ` + args.Add(f.Before)
	}
	query += ` ORDER BY s.id DESC LIMIT ` + args.Add(size+1)
	page, err := store.All(ctx, s.db, scanService, query, args...)
	page, next := store.Page(page, size, func(one Service) string { return one.ID })
	return page, next, err
}

func (s *Services) manages(ctx context.Context, actor auth.Actor, item string) (bool, error) {
	_, err := s.catalog.Managed(ctx, actor, item)
	if fault.IsFailure(err) {
		return false, err
	}
	return err == nil, nil
}

// rareWord returns the word that begins the fewest names, unless all are so
// common that reading from the newest service on fills a page sooner.
func (s *Services) rareWord(ctx context.Context, words []string) (string, error) {
	rare, fewest := "", 1000
	for _, word := range words {
		var args store.Args
		query := `SELECT COUNT(*) FROM (SELECT 1 FROM service_words WHERE ` + begins(&args, word) + ` LIMIT ` + args.Add(fewest) + `) w`
		count, err := store.Value[int](ctx, s.db, query, args...)
		if err != nil {
			return "", err
		}
		if count < fewest {
			rare, fewest = word, count
		}
	}
	return rare, nil
}

func begins(args *store.Args, prefix string) string {
	return `word >= ` + args.Add(prefix) + ` AND word < ` + args.Add(prefix+string(unicode.MaxRune))
}

// wordsOf returns the distinct words of a text, in lower case.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	slices.Sort(words)
	return slices.Compact(words)
}

// Items returns the slugs of the items of which the actor can see services.
func (s *Services) Items(ctx context.Context, actor auth.Actor) ([]string, error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return nil, err
	}
	// Each step jumps to the next item in the index, whatever the number of services between.
	var args store.Args
	mine := ""
	if !actor.Is(auth.Admin) {
		mine = ` AND team_id IN ` + args.In(actor.TeamIDs())
	}
	return store.Column[string](ctx, s.db, `
		WITH RECURSIVE found (slug) AS (
			SELECT (SELECT item FROM services WHERE item > ''`+mine+` ORDER BY item LIMIT 1)
			UNION ALL
			SELECT (SELECT item FROM services WHERE item > slug`+mine+` ORDER BY item LIMIT 1) FROM found WHERE slug IS NOT NULL
		)
		SELECT slug FROM found WHERE slug IS NOT NULL`, args...)
}
