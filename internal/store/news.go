package store

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"libretto/internal/pause"
)

// MaxNews is the length in bytes of the longest message that Tell carries. PostgreSQL's limit is 8,000, with the topic.
const MaxNews = 7800

// Tell sends a message to the other replicas, without waiting. It is a hint that
// may get lost, so whoever hears it must also look for themselves now and then.
// The topic is one word, and the message is text.
func (db *DB) Tell(topic, message string) {
	if db.news == nil || len(message) > MaxNews {
		return
	}
	select {
	case db.news.outbox <- db.news.sender + " " + topic + " " + message:
	default:
	}
}

// Hear has fn called with what other replicas tell under a topic, in their order. It must return at once.
func (db *DB) Hear(topic string, fn func(message string)) {
	n := db.news
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.hearers) == 0 {
		n.running.Go(n.listen)
	}
	n.hearers[topic] = append(n.hearers[topic], fn)
}

// HasReplicas reports whether there may be anyone to hear what is told.
func (db *DB) HasReplicas() bool { return db.news != nil }

// news carries messages over PostgreSQL's LISTEN and NOTIFY.
type news struct {
	engine  *postgresEngine
	channel string
	sender  string // tells this process's messages from those of others
	outbox  chan string

	ctx     context.Context // ends the two loops
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	hearers map[string][]func(string)
}

func newNews(e *postgresEngine) *news {
	n := &news{
		engine: e, channel: "libretto_" + strconv.FormatInt(e.key("news"), 36), sender: rand.Text(),
		outbox: make(chan string, 4096), hearers: map[string][]func(string){},
	}
	n.ctx, n.stop = context.WithCancel(context.Background())
	n.running.Go(n.speak)
	return n
}

func (n *news) close() {
	n.stop()
	n.running.Wait()
}

// speak sends all that has gathered in one statement, and at the end what is left.
func (n *news) speak() {
	for n.ctx.Err() == nil {
		var messages []string
		select {
		case <-n.ctx.Done():
		case first := <-n.outbox:
			messages = append(messages, first)
		}
		for range len(n.outbox) {
			messages = append(messages, <-n.outbox)
		}
		if len(messages) > 0 {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(n.ctx), connectTimeout)
			if _, err := n.engine.readers.Exec(ctx, `SELECT pg_notify($1, m) FROM unnest($2::text[]) m`, n.channel, messages); err != nil {
				slog.Debug("news for other replicas was lost", "error", err)
			}
			cancel()
		}
	}
}

func (n *news) listen() {
	const retry = 500 * time.Millisecond
	for {
		err := n.listenOnce()
		if pause.For(n.ctx, retry) != nil {
			return
		}
		slog.Debug("listening to other replicas again", "error", err)
	}
}

// listenOnce returns when its connection is lost, which TCP's keep-alive notices on a silent network.
func (n *news) listenOnce() error {
	conn, err := pgx.ConnectConfig(n.ctx, n.engine.readers.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(n.ctx)
	if _, err := conn.Exec(n.ctx, sessionSettings+"; LISTEN "+n.channel); err != nil {
		return err
	}
	for {
		notification, err := conn.WaitForNotification(n.ctx)
		if err != nil {
			return err
		}
		sender, rest, _ := strings.Cut(notification.Payload, " ")
		if topic, message, _ := strings.Cut(rest, " "); sender != n.sender {
			n.mu.Lock()
			hearers := n.hearers[topic]
			n.mu.Unlock()
			for _, hear := range hearers {
				hear(message)
			}
		}
	}
}
