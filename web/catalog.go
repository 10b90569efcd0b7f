package web

import "context"

func (s *Server) catalogRoutes() {
}

// Prepare loads the starter catalog at first start.
func (s *Server) Prepare(ctx context.Context) error {
	return nil
}
