package web

import "libretto/internal/auth"

func (s *Server) draftRoutes() {
	s.get("/drafts/:id/live", auth.Designer, s.joinDraft)
	s.draftAPI()
}
