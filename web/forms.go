package web

func (s *Server) formRoutes() {
}
