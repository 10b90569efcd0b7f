package prose

import "testing"

func TestCapital(t *testing.T) {
	for phrase, want := range map[string]string{"": "", "in review": "In review", "état": "État", "3 match": "3 match"} {
		if got := Capital(phrase); got != want {
			t.Errorf("%q became %q, want %q", phrase, got, want)
		}
	}
}

func TestWithArticle(t *testing.T) {
	for noun, want := range map[string]string{"node": "a node", "artifact": "an artifact", "Engine": "an Engine", "User": "a User"} {
		if got := WithArticle(noun); got != want {
			t.Errorf("%q became %q, want %q", noun, got, want)
		}
	}
}
