package account

import (
	"runtime/debug"
	"time"

	"github.com/alexedwards/argon2id"
)

// hashParams are the minimum that OWASP recommends for Argon2id.
var hashParams = argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// A hasher bounds the memory that passwords take, however many are tried at once.
type hasher struct {
	turns chan struct{}
	// lull returns that memory to the system once hashing stops. An idle portal would keep it for minutes.
	lull *time.Timer
}

func newHasher() hasher {
	lull := time.AfterFunc(time.Hour, debug.FreeOSMemory)
	lull.Stop()
	return hasher{turns: make(chan struct{}, 2), lull: lull}
}

func (h hasher) takeTurn() (end func()) {
	h.turns <- struct{}{}
	return func() {
		h.lull.Reset(time.Second / 2)
		<-h.turns
	}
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
