package tosca

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// This file has the functions on texts, lists and maps.

// within makes a test of whether one text or list lies inside another, at an
// allowed place.
func within(inText func(s, part string) bool, allowed func(at, last int) bool) func(a, b any) (bool, error) {
	return func(a, b any) (bool, error) {
		if text, ok := a.(string); ok {
			return inText(text, Format(b)), nil
		}
		list, isList := a.([]any)
		part, isPart := b.([]any)
		if !isList || !isPart {
			return false, errors.New("needs two texts or two lists")
		}
		last := len(list) - len(part)
		for at := 0; at <= last; at++ {
			if allowed(at, last) && slices.EqualFunc(list[at:at+len(part)], part, Equal) {
				return true, nil
			}
		}
		return false, nil
	}
}

func entriesOf(v any) ([]any, bool) {
	if values, ok := v.(map[string]any); ok {
		return slices.Collect(maps.Values(values)), true
	}
	list, ok := v.([]any)
	return list, ok
}

func keysOf(v any) ([]any, bool) {
	values, ok := v.(map[string]any)
	var keys []any
	for key := range values {
		keys = append(keys, key)
	}
	return keys, ok
}

func holds(list []any, v any) bool {
	return slices.ContainsFunc(list, func(entry any) bool { return Equal(v, entry) })
}

// hasEntries makes a test of whether all, or any, of a list are among the parts of a value.
func hasEntries(all bool, parts func(any) ([]any, bool)) func(a, b any) (bool, error) {
	return func(a, b any) (bool, error) {
		have, ok := parts(a)
		wanted, isList := b.([]any)
		if !ok || !isList {
			return false, fmt.Errorf("cannot look for %s in %s", describe(b), describe(a))
		}
		has := func(v any) bool { return holds(have, v) }
		if len(wanted) > smallTable {
			has = setOf(have).has
		}
		for _, v := range wanted {
			if has(v) != all {
				return !all, nil
			}
		}
		return all, nil
	}
}

func length(args []any) (any, error) {
	switch v := args[0].(type) {
	case nil:
		return int64(0), nil
	case string:
		return int64(utf8.RuneCountInString(v)), nil
	case []byte:
		return int64(len(v)), nil
	case []any:
		return int64(len(v)), nil
	case map[string]any:
		return int64(len(v)), nil
	}
	return nil, fmt.Errorf("cannot measure %s", describe(args[0]))
}

// errTooLong stops values that double at each step of a chain of functions.
var errTooLong = fmt.Errorf("gives a value larger than the limit of %d MiB", MaxFileSize>>20)

func concat(args []any) (any, error) {
	if _, ok := args[0].([]any); !ok {
		return join([]any{args})
	}
	all := []any{}
	for _, arg := range args {
		list, ok := arg.([]any)
		if !ok && arg != nil {
			return nil, fmt.Errorf("cannot add %s to a list", describe(arg))
		}
		if all = append(all, list...); len(all) > MaxFileSize/16 {
			return nil, errTooLong
		}
	}
	return all, nil
}

func join(args []any) (any, error) {
	list, ok := args[0].([]any)
	if !ok && args[0] != nil {
		return nil, fmt.Errorf("needs a list, not %s", describe(args[0]))
	}
	var text strings.Builder
	for i, entry := range list {
		if i > 0 && len(args) > 1 {
			text.WriteString(Format(args[1]))
		}
		if text.WriteString(Format(entry)); text.Len() > MaxFileSize {
			return nil, errTooLong
		}
	}
	return text.String(), nil
}

func token(args []any) (any, error) {
	if args[0] == nil {
		return nil, nil
	}
	index, ok := args[2].(int64)
	if !ok || index < 0 {
		return nil, errors.New("needs an index of 0 or more")
	}
	rest, separators := Format(args[0]), Format(args[1])
	for i := int64(0); ; i++ {
		end := strings.IndexAny(rest, separators)
		switch {
		case i == index && end < 0:
			return rest, nil
		case i == index:
			return rest[:end], nil
		case end < 0:
			return nil, fmt.Errorf("has no part %d in a text of %d parts", index, i+1)
		}
		_, size := utf8.DecodeRuneInString(rest[end:])
		rest = rest[end+size:]
	}
}

// A valueSet finds text and integers, which long lists are made of, without a search.
type valueSet struct {
	all, others []any
	simple      map[any]bool
}

func isSimple(v any) bool { return baseOf(v) == StringBase || baseOf(v) == IntegerBase }

// simpleEntries returns the texts and integers of a list, or nothing if a part of it is pending.
func simpleEntries(list []any) map[any]bool {
	if _, pending := FirstPending(list); pending {
		return nil
	}
	return setOf(slices.DeleteFunc(slices.Clone(list), func(v any) bool { return !isSimple(v) })).simple
}

func setOf(list []any) *valueSet {
	s := &valueSet{all: []any{}, simple: map[any]bool{}}
	for _, v := range list {
		if s.has(v) {
			continue
		}
		if s.all = append(s.all, v); isSimple(v) {
			s.simple[v] = true
		} else {
			s.others = append(s.others, v)
		}
	}
	return s
}

// Distinct returns a list without the entries that equal an earlier one.
func Distinct(list []any) []any { return setOf(list).all }

func (s *valueSet) has(v any) bool {
	if isSimple(v) {
		return s.simple[v] || holds(s.others, v)
	}
	return holds(s.all, v)
}

func setOperation(intersect bool) func(args []any) (any, error) {
	return func(args []any) (any, error) {
		var result []any
		for i, arg := range args {
			list, ok := arg.([]any)
			if !ok && arg != nil {
				return nil, fmt.Errorf("needs lists, not %s", describe(arg))
			}
			if intersect && i > 0 {
				set := setOf(list)
				result = slices.DeleteFunc(result, func(v any) bool { return !set.has(v) })
			} else {
				result = append(result, list...)
			}
		}
		return Distinct(result), nil
	}
}
