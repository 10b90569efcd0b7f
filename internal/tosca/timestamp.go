package tosca

import (
	"errors"
	"strings"
	"time"
)

// A Timestamp is an instant.
type Timestamp struct {
	Time time.Time
	Text string // as written
}

// ParseTimestamp reads RFC 3339, a date alone, or the looser forms of YAML
// 1.1 that TOSCA 1.x allows. Without a zone the time is UTC.
func ParseTimestamp(text string) (Timestamp, error) {
	// Go's clock has no leap seconds; the instant before one stands in for it.
	normal := strings.Replace(strings.ToUpper(text), ":59:60", ":59:59", 1)
	for _, date := range []string{"2006-1-2T", "2006-1-2 "} {
		for _, clock := range []string{"15:4:5Z07:00", "15:4:5", "15:4:5 Z07:00", "15:4:5Z07", "15:4:5 Z07", "15:4"} {
			if t, err := time.Parse(date+clock, padZone(normal)); err == nil {
				return Timestamp{Time: t, Text: text}, nil
			}
		}
	}
	if t, err := time.Parse(time.DateOnly, normal); err == nil {
		return Timestamp{Time: t, Text: text}, nil
	}
	return Timestamp{}, errors.New("must be a date and time such as 2024-04-14T09:30:00Z")
}

// padZone turns YAML's zone " -5" into " -05".
func padZone(text string) string {
	if n := len(text); n > 10 && (text[n-2] == '-' || text[n-2] == '+') {
		return text[:n-1] + "0" + text[n-1:]
	}
	return text
}

// standard reports whether TOSCA 2.0 allows the way the timestamp is written.
func (t Timestamp) standard() bool { return !strings.Contains(t.Text, " ") }

func (t Timestamp) String() string { return t.Text }

// MarshalText writes the timestamp as it was written.
func (t Timestamp) MarshalText() ([]byte, error) { return []byte(t.Text), nil }
