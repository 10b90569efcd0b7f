package web

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"libretto/designer"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca/csar"
)

const (
	liveWriteTimeout = 30 * time.Second
	livePingEvery    = 20 * time.Second
	liveReadTimeout  = 3 * livePingEvery
	liveVerifyEvery  = time.Second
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
	conn, err := (&websocket.Upgrader{}).Upgrade(c.Response(), c.Request(), nil)
	if err != nil {
		return nil //nolint:nilerr // see above
	}
	defer conn.Close()
	c.Response().Committed = true

	editor, err := s.drafts.Join(ctx, actor, c.Param("id"), c.QueryParam("client"), revisionIn(c, "revision"))
	if err != nil {
		logLiveError(ctx, err)
		farewell := websocket.FormatCloseMessage(websocket.ClosePolicyViolation, fault.Message(err))
		_ = conn.WriteControl(websocket.CloseMessage, farewell, time.Now().Add(liveWriteTimeout))
		return nil
	}
	defer editor.Leave()

	live := &liveConnection{server: s, request: c.Request(), conn: conn, editor: editor}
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

// actor is who the connection's credentials stand for now: nobody, once they have been revoked.
func (l *liveConnection) actor() (auth.Actor, error) {
	actor, err := l.server.authenticate(l.request)
	if fault.KindOf(err) != fault.Internal {
		return auth.Actor{}, nil
	}
	return actor, err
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
		actor, err := l.actor()
		if err == nil {
			err = l.editor.Handle(ctx, actor, request)
		}
		if err != nil {
			logLiveError(ctx, err)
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
			actor, err := l.actor()
			if err == nil {
				err = l.editor.Verify(ctx, actor)
			}
			if err != nil {
				logLiveError(ctx, err)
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

func logLiveError(ctx context.Context, err error) {
	if ctx.Err() == nil && fault.KindOf(err) == fault.Internal {
		slog.ErrorContext(ctx, "live connection failed", "error", err)
	}
}
