// Package secret encrypts values that must not be stored in the clear.
package secret

// Keeper seals and opens values with the installation's key.
type Keeper struct{}
