package account

import (
	"crypto/sha256"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"libretto/internal/fault"
)

const (
	freeAttempts    = 10
	attemptInterval = time.Minute
	// rememberedNames is so many that pushing a name out, one slow hash at a time, gains no attempts.
	rememberedNames = 100_000
)

// attempts slows the guessing of passwords. It counts by name, whether or not
// anyone has it, so that a refusal does not tell which names exist.
type attempts struct {
	byName *lru.Cache[[sha256.Size]byte, *rate.Limiter]
}

func newAttempts() attempts {
	byName, _ := lru.New[[sha256.Size]byte, *rate.Limiter](rememberedNames) // fails only for a size below 1
	return attempts{byName}
}

func attemptKey(name string) [sha256.Size]byte { return sha256.Sum256([]byte(nameKey(name))) }

// spend uses up one of the name's attempts, or says that there is none.
func (a attempts) spend(name string) error {
	limiter := rate.NewLimiter(rate.Every(attemptInterval), freeAttempts)
	if known, ok, _ := a.byName.PeekOrAdd(attemptKey(name), limiter); ok {
		limiter = known
	}
	if !limiter.Allow() {
		return fault.New(fault.TooOften, "There have been too many wrong passwords for this name. Try again in a minute.")
	}
	return nil
}

func (a attempts) forgive(name string) { a.byName.Remove(attemptKey(name)) }
