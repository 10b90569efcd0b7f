package web

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"libretto/designer"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/logs"
	"libretto/internal/tosca/csar"
)

const (
	liveWriteTimeout = 30 * time.Second
	livePingEvery    = 20 * time.Second
	liveReadTimeout  = 3 * livePingEvery
	liveVerifyEvery  = time.Second
	liveWorkTimeout  = time.Minute
)

// joinDraft serves the protocol that designer.Request and designer.Message describe.
func (s *Server) joinDraft(c echo.Context) error {
	ctx, actor := caller(c)
	if _, err := s.drafts.Get(ctx, actor, c.Param("id")); err != nil {
		return err
	}
	if !c.IsWebSocket() {
		return fault.New(fault.Invalid, "This address is for WebSocket connections.")
	}
	// The default upgrader refuses pages of other origins, and answers its refusals itself.
	conn, err := (&websocket.Upgrader{HandshakeTimeout: liveWriteTimeout}).Upgrade(c.Response(), c.Request(), nil)
	if err != nil {
		return nil
	}
	defer conn.Close()
	c.Response().Committed = true

	live := &liveConnection{server: s, request: c.Request(), conn: conn}
	joined := live.work(ctx, func(ctx context.Context, actor auth.Actor) (err error) {
		live.editor, err = s.drafts.Join(ctx, actor, c.Param("id"), c.QueryParam("client"), numberIn(c.FormValue("revision")))
		return err
	})
	if !joined {
		return nil
	}
	defer live.editor.Leave()

	ctx, stop := context.WithCancel(ctx)
	written := make(chan struct{})
	go func() {
		defer close(written)
		defer conn.Close()
		live.write(ctx)
	}()
	defer func() {
		stop()
		_ = conn.Close()
		<-written
	}()
	live.read(ctx)
	return nil
}

type liveConnection struct {
	server  *Server
	request *http.Request
	conn    *websocket.Conn
	editor  *designer.Editor
}

// work runs fn as whoever the connection's credentials stand for now: nobody, once they have been revoked.
// If that fails, it tells the client why the connection ends.
func (l *liveConnection) work(ctx context.Context, fn func(context.Context, auth.Actor) error) (ok bool) {
	limited, cancel := context.WithTimeout(ctx, liveWorkTimeout)
	defer cancel()
	actor, err := l.server.authenticate(l.request.WithContext(limited))
	if !fault.IsFailure(err) {
		err = fn(limited, actor)
	}
	switch {
	case err == nil:
		return true
	case ctx.Err() != nil:
		l.hangUp(websocket.CloseServiceRestart, "")
	case fault.IsFailure(err):
		logs.Failure(ctx, "live connection failed", err)
		l.hangUp(websocket.CloseTryAgainLater, fault.Message(err))
	default:
		l.hangUp(websocket.ClosePolicyViolation, fault.Message(err))
	}
	return false
}

func (l *liveConnection) hangUp(code int, reason string) {
	_ = l.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(time.Second))
}

func (l *liveConnection) read(ctx context.Context) {
	l.conn.SetReadLimit(csar.MaxSize)
	extend := func(string) error { return l.conn.SetReadDeadline(time.Now().Add(liveReadTimeout)) }
	l.conn.SetPongHandler(extend)
	for extend("") == nil {
		_, data, err := l.conn.ReadMessage()
		if err != nil {
			return
		}
		var request designer.Request
		if json.Unmarshal(data, &request) != nil {
			// Refused like any other nonsense, under its id if that could be read.
			request = designer.Request{ID: request.ID}
		}
		if !l.work(ctx, func(ctx context.Context, actor auth.Actor) error { return l.editor.Handle(ctx, actor, request) }) {
			return
		}
	}
}

func (l *liveConnection) write(ctx context.Context) {
	for _, message := range l.editor.Backlog {
		if l.send(message) != nil {
			return
		}
	}
	l.editor.Backlog = nil
	ping, verify := time.NewTicker(livePingEvery), time.NewTicker(liveVerifyEvery)
	defer ping.Stop()
	defer verify.Stop()
	for {
		select {
		case <-ctx.Done():
			l.hangUp(websocket.CloseServiceRestart, "")
			return
		case message, open := <-l.editor.Messages():
			if !open || l.send(message) != nil {
				return
			}
		case <-ping.C:
			if l.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(liveWriteTimeout)) != nil {
				return
			}
		case <-verify.C:
			if !l.work(ctx, l.editor.Verify) {
				return
			}
		}
	}
}

func (l *liveConnection) send(message designer.Message) error {
	if err := l.conn.SetWriteDeadline(time.Now().Add(liveWriteTimeout)); err != nil {
		return err
	}
	return l.conn.WriteJSON(message)
}
