// Package pause sleeps in a way that can be cut short.
package pause

import (
	"context"
	"time"
)

// For waits for a time. If ctx ends first, it returns ctx's error at once.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
