package web

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const sweepInterval = time.Hour

// Work does the portal's background work until ctx ends.
func (s *Server) Work(ctx context.Context) {
	var working sync.WaitGroup
	working.Go(func() { s.services.Run(ctx) })
	working.Go(func() { s.sweep(ctx) })
	working.Wait()
}

// sweep removes what is kept only for a time.
func (s *Server) sweep(ctx context.Context) {
	for ctx.Err() == nil {
		if err := s.accounts.Sweep(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "old records were not removed", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(sweepInterval):
		}
	}
}
