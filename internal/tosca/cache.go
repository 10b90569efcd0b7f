package tosca

import (
	"hash/maphash"
	"math"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache shares checked imports between calls of Check. It is safe for
// concurrent use, and holds the most recently used files.
type Cache struct {
	mu    sync.Mutex
	files *simplelru.LRU[cacheKey, cached]
	bytes int
}

// cacheBudget is in bytes of source. A checked file takes about fifteen times its size.
const cacheBudget = 8 << 20

type cacheKey struct {
	name, path string
	identity   uint64
}

type cached struct {
	doc *document
	// file is good for as long as all that it imports has this fingerprint.
	file        *File
	fingerprint uint64
	// context is set when it also depends on the rest of the template's types.
	context uint64
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	c := &Cache{}
	// NewLRU fails only for a size below one.
	c.files, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, old cached) { c.bytes -= len(old.file.Source) })
	return c
}

func (c *Cache) get(key cacheKey) cached {
	if c == nil {
		return cached{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	found, _ := c.files.Get(key)
	return found
}

func (c *Cache) put(key cacheKey, entry cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files.Remove(key)
	for c.bytes > cacheBudget {
		c.files.RemoveOldest()
	}
	c.files.Add(key, entry)
	c.bytes += len(entry.file.Source)
}

var hashSeed = maphash.MakeSeed()

// fingerprint covers the content of u and of all that it imports.
func (u *unit) fingerprint() uint64 {
	var h maphash.Hash
	h.SetSeed(hashSeed)
	seen := map[*unit]bool{}
	var visit func(*unit)
	visit = func(u *unit) {
		maphash.WriteComparable(&h, u.key)
		if seen[u] {
			return
		}
		seen[u] = true
		maphash.WriteComparable(&h, u.file.Dialect)
		maphash.WriteComparable(&h, len(u.edges))
		for _, e := range u.edges {
			visit(e.to)
		}
	}
	visit(u)
	return h.Sum64()
}

// context covers all the types that a template has, by where they come from.
func (l *loader) context(entry *unit) uint64 {
	var h maphash.Hash
	h.SetSeed(hashSeed)
	for _, e := range entry.edges {
		maphash.WriteComparable(&h, e.namespace)
		maphash.WriteComparable(&h, e.to.fingerprint())
	}
	maphash.WriteComparable(&h, entry.file.Dialect)
	for kind := range kinds {
		for name := range entries(field(entry.file.Root, kind.Section())) {
			maphash.WriteComparable(&h, kind)
			maphash.WriteComparable(&h, name.Value)
		}
	}
	return h.Sum64()
}

// reuse puts checked files from the cache in place of those that still fit.
func (l *loader) reuse(entry *unit) {
	context := sync.OnceValue(func() uint64 { return l.context(entry) })
	for _, u := range l.order {
		if c := u.cached; u != entry && c.file != nil && c.fingerprint == u.fingerprint() && (c.context == 0 || c.context == context()) {
			u.file = c.file
		}
	}
}

func (l *loader) store(entry *unit, r *run) {
	if l.Cache == nil || r.borrowed {
		return
	}
	var context uint64
	if r.contextual || slices.ContainsFunc(l.order, func(u *unit) bool { return u.file == u.cached.file && u.cached.context != 0 }) {
		context = l.context(entry)
	}
	for _, u := range l.order {
		if u != entry && u.file != u.cached.file {
			l.Cache.put(u.key, cached{doc: u.doc, file: u.file, fingerprint: u.fingerprint(), context: context})
		}
	}
}
