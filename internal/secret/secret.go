// Package secret encrypts values that must not be stored in the clear.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	keyFile = "secret.key"
	keySize = 32
)

// Keeper seals and opens values with the installation's key.
type Keeper struct {
	aead      cipher.AEAD
	digestKey []byte
}

// Load reads the key in the data folder dir, and makes one at first start.
func Load(dir string) (*Keeper, error) {
	path := filepath.Join(dir, keyFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKey(path); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("load the encryption key: %w", err)
	}
	key, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(key) != keySize {
		return nil, fmt.Errorf("%s is not a key of %d hexadecimal digits; restore it from a backup", path, 2*keySize)
	}
	return newKeeper(key)
}

// createKey links the finished file into place, so that no crash leaves half
// a key and no second process replaces the key of the first.
func createKey(path string) error {
	file, err := os.CreateTemp(filepath.Dir(path), keyFile+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	key := make([]byte, keySize)
	rand.Read(key)
	_, err = fmt.Fprintf(file, "%x\n", key)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func newKeeper(key []byte) (*Keeper, error) {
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

// Open decrypts what Seal returned.
func (k *Keeper) Open(sealed []byte, owner string) ([]byte, error) {
	plain, err := k.aead.Open(nil, nil, sealed, []byte(owner))
	if err != nil {
		return nil, fmt.Errorf("decrypt a secret (was %s replaced?): %w", keyFile, err)
	}
	return plain, nil
}

// Digest returns a fingerprint of data from which, without the key, no guess at data can be checked.
func (k *Keeper) Digest(data []byte) string {
	mac := hmac.New(sha256.New, k.digestKey)
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}
