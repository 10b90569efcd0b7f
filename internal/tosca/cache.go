package tosca

import (
	"hash/maphash"
	"math"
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
		maphash.WriteComparable(&h, len(u.edges))
		for _, e := range u.edges {
			visit(e.to)
		}
	}
	visit(u)
	return h.Sum64()
}
