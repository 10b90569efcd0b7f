package inventory

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"libretto/internal/plan"
	"libretto/internal/store"
)

// A table indexes the nodes of one shape, by column. It has only the columns
// that a search has asked for, so a type that nobody selects costs nothing.
type table struct {
	mu        sync.Mutex
	tick      int64 // it has every change until then
	ids       []string
	least     []string // the lowest id in each block of rows
	rows      map[string]int32
	audience  *column
	allocated *column
	values    map[plan.Slot]*column
}

// block is the number of rows that a search takes at a time.
const block = 1024

// A column keeps each distinct value once, and a code for each row. A search
// thus judges a value once, however many nodes have it.
type column struct {
	codes    []int32
	distinct []any
	codeOf   map[string]int32
	decode   func(text string) (any, error)
	path     string // of a property, in a body
	typed    bool   // it has values other than text
}

func newColumn(path string, decode func(string) (any, error)) *column {
	return &column{codeOf: map[string]int32{}, decode: decode, path: path}
}

func (c *column) set(row int32, text string) error {
	code, known := c.codeOf[text]
	if !known {
		text = strings.Clone(text) // or it would keep the whole body alive
		value, err := c.decode(text)
		if err != nil {
			return err
		}
		if _, isText := value.(string); !isText && value != nil {
			c.typed = true
		}
		code = int32(len(c.distinct))
		c.distinct, c.codeOf[text] = append(c.distinct, value), code
	}
	if int(row) == len(c.codes) {
		c.codes = append(c.codes, code)
	} else {
		c.codes[row] = code
	}
	return nil
}

func pathOf(slot plan.Slot) string {
	if slot.Capability == "" {
		return "p." + gjson.Escape(slot.Property)
	}
	return "c." + gjson.Escape(slot.Capability) + "." + gjson.Escape(slot.Property)
}

func decodeValue(text string) (any, error) {
	switch {
	case text == "":
		return nil, nil
	case text[0] == '"':
		return gjson.Parse(text).Str, nil
	}
	var typed plan.Typed
	err := json.Unmarshal([]byte(`{"":`+text+`}`), &typed)
	return typed[""], err
}

func decodeShares(text string) (any, error) {
	var all shares
	err := json.Unmarshal([]byte(text), &all)
	return all, err
}

// reset empties the table, which is then read again with these columns too.
func (t *table) reset(slots []plan.Slot) {
	slots = slices.AppendSeq(slices.Clip(slots), maps.Keys(t.values))
	t.tick, t.ids, t.least, t.rows = 0, nil, nil, map[string]int32{}
	t.audience = newColumn("", func(text string) (any, error) { return text, nil })
	t.allocated = newColumn("", decodeShares)
	t.values = make(map[plan.Slot]*column, len(slots))
	for _, slot := range slots {
		t.values[slot] = newColumn(pathOf(slot), decodeValue)
	}
}

// serves reports whether the table has the columns, and has not collected
// more past values than it is worth.
func (t *table) serves(slots []plan.Slot) bool {
	const slack = 10_000
	if t.rows == nil || len(t.allocated.distinct) > 2*len(t.ids)+slack {
		return false
	}
	return !slices.ContainsFunc(slots, func(slot plan.Slot) bool { return t.values[slot] == nil })
}

// catchUp reads the nodes that have changed since the table's tick. Reading
// one twice does no harm, so an interrupted call needs no undoing.
func (t *table) catchUp(ctx context.Context, db *store.DB, shapeID string, tick int64, slots []plan.Slot) error {
	if !t.serves(slots) {
		t.reset(slots)
	}
	if tick <= t.tick {
		return nil
	}
	columns := slices.Collect(maps.Values(t.values))
	var id, audience, allocated, body string
	// Others wait for the same table, so one caller's leaving does not end the work.
	err := db.Each(context.WithoutCancel(ctx), func(from store.Row) error {
		if err := from.Scan(&id, &audience, &allocated, &body); err != nil {
			return err
		}
		if err := t.put(id, audience, allocated, body, columns); err != nil {
			t.reset(nil) // the row is half written
			return err
		}
		return nil
	}, `SELECT id, audience, allocated, body FROM inventory_nodes WHERE shape_id = $1 AND tick > $2`, shapeID, t.tick)
	if err == nil {
		t.tick = tick
	}
	return err
}

func (t *table) put(id, audience, allocated, body string, columns []*column) error {
	row, known := t.rows[id]
	if !known {
		if audience == nobody {
			return nil
		}
		row = int32(len(t.ids))
		t.ids, t.rows[id] = append(t.ids, id), row
		if row%block == 0 {
			t.least = append(t.least, id)
		}
		t.least[row/block] = min(t.least[row/block], id)
	}
	for _, c := range columns {
		if err := c.set(row, gjson.Get(body, c.path).Raw); err != nil {
			return err
		}
	}
	if err := t.audience.set(row, audience); err != nil {
		return err
	}
	return t.allocated.set(row, allocated)
}
