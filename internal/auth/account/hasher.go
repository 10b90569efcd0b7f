package account

import "github.com/alexedwards/argon2id"

// hashParams are the minimum that OWASP recommends for Argon2id.
var hashParams = argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// A hasher bounds the memory that passwords take, however many are tried at once.
type hasher struct{ turns chan struct{} }

func newHasher() hasher { return hasher{turns: make(chan struct{}, 2)} }

func (h hasher) takeTurn() (end func()) {
	h.turns <- struct{}{}
	return func() { <-h.turns }
}

func (h hasher) hash(password string) (string, error) {
	defer h.takeTurn()()
	return argon2id.CreateHash(password, &hashParams)
}

// matches takes as long without a hash, so that the time does not tell which names exist. Call it during a turn.
func matches(password, hash string) (bool, error) {
	if hash == "" {
		_, err := argon2id.CreateHash(password, &hashParams)
		return false, err
	}
	return argon2id.ComparePasswordAndHash(password, hash)
}
