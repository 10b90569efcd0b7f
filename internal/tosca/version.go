package tosca

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Version is major.minor[.fix[.qualifier[-build]]].
type Version struct {
	Major, Minor, Fix int64
	Qualifier         string
	Build             int64
	Text              string // as written, so that 14.04 stays 14.04
}

var errVersion = errors.New("must be a version such as 1.2, 1.2.3 or 1.2.3.beta-4")

// ParseVersion reads a version. Beyond the specification it takes a major
// number alone, as people write "15".
func ParseVersion(text string) (Version, error) {
	v := Version{Text: text}
	parts := strings.SplitN(text, ".", 4)
	if len(parts) == 4 {
		v.Qualifier = parts[3]
		if i := strings.LastIndexByte(v.Qualifier, '-'); i >= 0 {
			build, ok := parseDigits(v.Qualifier[i+1:])
			if !ok {
				return Version{}, errVersion
			}
			v.Qualifier, v.Build = v.Qualifier[:i], build
		}
		if v.Qualifier == "" || strings.ContainsAny(v.Qualifier, ". \t\n") || !utf8.ValidString(v.Qualifier) {
			return Version{}, errVersion
		}
		parts = parts[:3]
	}
	var numbers [3]int64
	for i, part := range parts {
		var ok bool
		if numbers[i], ok = parseDigits(part); !ok {
			return Version{}, errVersion
		}
	}
	v.Major, v.Minor, v.Fix = numbers[0], numbers[1], numbers[2]
	return v, nil
}

func parseDigits(text string) (int64, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	return int64(n), err == nil
}

// Compare orders versions. One with a qualifier is older than one without.
func (v Version) Compare(other Version) int {
	if order := cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Fix, other.Fix)); order != 0 {
		return order
	}
	if v.Qualifier == "" || other.Qualifier == "" {
		return strings.Compare(other.Qualifier, v.Qualifier)
	}
	return cmp.Or(strings.Compare(v.Qualifier, other.Qualifier), cmp.Compare(v.Build, other.Build))
}

func (v Version) String() string { return v.Text }

// MarshalText writes the version as it was written.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.Text), nil }
