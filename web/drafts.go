package web

func (s *Server) draftRoutes() {
}
