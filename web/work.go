package web

import (
	"context"
	"sync"
	"time"

	"libretto/catalog/starter"
	"libretto/internal/logs"
	"libretto/internal/pause"
)

const sweepInterval = time.Hour

// Prepare loads the starter catalog at first start.
func (s *Server) Prepare(ctx context.Context) error {
	return starter.Load(ctx, s.catalog)
}

// Work does the portal's background work until ctx ends.
func (s *Server) Work(ctx context.Context) {
	var working sync.WaitGroup
	working.Go(func() { s.services.Run(ctx) })
	working.Go(func() { s.webhooks.Run(ctx) })
	working.Go(func() { s.sweep(ctx) })
	working.Wait()
}

// sweep removes what is kept only for a time.
func (s *Server) sweep(ctx context.Context) {
	for ctx.Err() == nil {
		logs.Failure(ctx, "expired credentials were not removed", s.accounts.Sweep(ctx))
		logs.Failure(ctx, "old deliveries were not removed", s.webhooks.Sweep(ctx))
		_ = pause.For(ctx, sweepInterval) // the loop sees that ctx has ended
	}
}
