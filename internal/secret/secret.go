// Package secret encrypts values that must not be stored in the clear.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"libretto/internal/fault"
)

const keySize = 32

// Keeper seals and opens values with the installation's key.
type Keeper struct {
	aead      cipher.AEAD
	digestKey []byte
}

// New returns the keeper of a key. Load finds that of an installation.
func New(key []byte) (*Keeper, error) {
	keys, err := hkdf.Expand(sha256.New, key, "libretto", 2*keySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	return &Keeper{aead: aead, digestKey: keys[keySize:]}, nil
}

// Seal encrypts plain. The owner, such as a row's id, must be given again to
// open it, so that a sealed value cannot be moved to another row.
func (k *Keeper) Seal(plain []byte, owner string) []byte {
	return k.aead.Seal(nil, nil, plain, []byte(owner))
}

// ErrUnreadable is the error of Open.
var ErrUnreadable = fault.New(fault.Conflict, "Its secrets cannot be read, as the portal no longer has the key with which they were encrypted.")

// Open decrypts what Seal returned.
func (k *Keeper) Open(sealed []byte, owner string) ([]byte, error) {
	plain, err := k.aead.Open(nil, nil, sealed, []byte(owner))
	if err != nil {
		return nil, ErrUnreadable
	}
	return plain, nil
}

// Digest returns a fingerprint of data from which, without the key, no guess at data can be checked.
func (k *Keeper) Digest(data []byte) string {
	mac := hmac.New(sha256.New, k.digestKey)
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}
