package web

import "context"

func (s *Server) serviceRoutes() {
}

// Work does the portal's background work until ctx ends.
func (s *Server) Work(ctx context.Context) {
}
