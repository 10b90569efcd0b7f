package tosca

import (
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	lru "github.com/hashicorp/golang-lru/v2"
)

// maxMatchTime bounds a pattern that has to backtrack.
const maxMatchTime = 200 * time.Millisecond

type matcher func(text string) (bool, error)

var patterns = sync.OnceValue(func() *lru.Cache[string, matcher] {
	cache, _ := lru.New[string, matcher](512) // fails only for a size below one
	return cache
})

// CheckPattern returns why a regular expression cannot be used, or nil.
func CheckPattern(pattern string) error {
	_, err := compilePattern(pattern)
	return err
}

// compilePattern uses Go's engine, which takes linear time, wherever it can.
// Files written for Python and Java tools also have look-ahead and the like,
// which only a backtracking engine can match.
func compilePattern(pattern string) (matcher, error) {
	if match, ok := patterns().Get(pattern); ok {
		return match, nil
	}
	linear, err := regexp.Compile(pattern)
	match := func(text string) (bool, error) { return linear.MatchString(text), nil }
	if err != nil {
		backtracking, otherErr := regexp2.Compile(pattern, regexp2.RE2)
		if otherErr != nil {
			return nil, err
		}
		backtracking.MatchTimeout = maxMatchTime
		match = func(text string) (bool, error) {
			found, err := backtracking.MatchString(text)
			if err != nil { // which quotes the text, and that may be secret
				return false, errors.New("takes longer than the limit of " + maxMatchTime.String())
			}
			return found, nil
		}
	}
	patterns().Add(pattern, match)
	return match, nil
}

func matches(text, pattern any) (bool, error) {
	match, err := compilePattern(Format(pattern))
	if err != nil {
		return false, fmt.Errorf("has a pattern that cannot be read: %w", err)
	}
	return match(Format(text))
}
