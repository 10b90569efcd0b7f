package web

func (s *Server) canvasRoutes() {
}
