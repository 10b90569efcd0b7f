package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"libretto/internal/auth/sso"
	"libretto/internal/logs"
	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/web"
)

// shutdownGrace is how long requests in progress have to finish.
const shutdownGrace = 20 * time.Second

func init() { register("serve", "Run the portal.", &serveCmd{}) }

type serveCmd struct {
	Listen string     `help:"The address to listen on (default ${default})." default:"127.0.0.1:8080" placeholder:"HOST:PORT"`
	URL    web.Origin `help:"The address at which people reach the portal, such as https://portal.example.org." placeholder:"URL"`
	OIDC   oidcFlags  `embed:"" prefix:"oidc-" group:"Single sign-on:"`
	dataFlags
	tlsFlags
	TrustedProxy  []web.Network `help:"The addresses or ranges of the proxies whose X-Forwarded-For is believed (default: loopback)." default:"127.0.0.0/8,::1" placeholder:"ADDRESS"`
	MetricsListen string        `help:"Another address, at which /metrics needs no token." placeholder:"HOST:PORT"`
	LogLevel      slog.Level    `help:"The least that is logged: debug, info (default), warn or error." default:"info" placeholder:"LEVEL"`
	LogFormat     logs.Format   `help:"The log's format: text (default) or json." enum:"text,json" default:"text" placeholder:"FORMAT"`
	MaxRequests   uint16        `help:"How many requests are worked on at a time (default 256)." placeholder:"N"`
	DrainDelay    time.Duration `help:"How long to go on answering after a signal to stop, while /readyz says 503 (default ${default})." default:"0s" placeholder:"DURATION"`
}

// An outlet is a server and the socket on which it answers.
type outlet struct {
	*http.Server
	listener net.Listener
}

func listen(ctx context.Context, address, flag string) (*outlet, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	return &outlet{Server: web.HTTPServer(), listener: listener}, nil
}

func (o *outlet) serve() (err error) {
	if o.TLSConfig != nil {
		err = o.ServeTLS(o.listener, "", "")
	} else {
		err = o.Serve(o.listener)
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// origin is where a browser on this machine finds the outlet.
func (o *outlet) origin() web.Origin {
	scheme, host := "http://", o.listener.Addr().String()
	if o.TLSConfig != nil {
		scheme = "https://"
	}
	if tcp, ok := o.listener.Addr().(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		host = "localhost:" + strconv.Itoa(tcp.Port)
	}
	return web.Origin(scheme + host)
}

func (c *serveCmd) Run(ctx context.Context) error {
	slog.SetDefault(logs.New(os.Stderr, c.LogFormat, c.LogLevel))
	// First, so that a second portal on the same address changes nothing.
	public, err := listen(ctx, c.Listen, "--listen")
	if err != nil {
		return err
	}
	defer public.listener.Close()
	if public.TLSConfig, err = c.tlsConfig(); err != nil {
		return err
	}
	config := web.Config{URL: c.URL, Listening: public.origin(), TrustedProxies: c.TrustedProxy, SSO: sso.Config(c.OIDC), MaxRequests: int(c.MaxRequests), Version: version}
	return c.withStore(ctx, func(db *store.DB) error {
		keeper, err := secret.Load(ctx, db, c.keyFile())
		if err != nil {
			return err
		}
		portal := web.New(db, keeper, config)
		public.Handler = portal
		outlets := []*outlet{public}
		if c.MetricsListen != "" {
			metrics, err := listen(ctx, c.MetricsListen, "--metrics-listen")
			if err != nil {
				return err
			}
			defer metrics.listener.Close()
			metrics.Handler, outlets = portal.Metrics(), append(outlets, metrics)
			slog.Info("serving metrics", "address", metrics.origin()+"/metrics")
		}
		if err := portal.Prepare(ctx); err != nil {
			return err
		}
		if err := announce(ctx, portal, config); err != nil {
			return err
		}
		return c.serve(ctx, portal, outlets)
	})
}

// announce prints to standard output, so that the one-time link stays out of the log.
func announce(ctx context.Context, portal *web.Server, config web.Config) error {
	setup, err := portal.Accounts().NewSetupLink(ctx)
	if err != nil {
		return err
	}
	if config.URL == "" {
		fmt.Println("Libretto is running at", config.Listening)
	} else {
		fmt.Println("Libretto is running at", config.URL, "and listens on", config.Listening)
	}
	if setup != "" {
		fmt.Println("Create the admin's account with this one-time link:", config.Link(web.SetupPath(setup)))
	}
	return nil
}

// serve answers requests until ctx ends. Background work outlasts the requests, which may need it.
func (c *serveCmd) serve(ctx context.Context, portal *web.Server, outlets []*outlet) error {
	working, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	go releaseMemoryWhenIdle(working)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		portal.Work(working)
		return nil
	})
	for _, o := range outlets {
		group.Go(o.serve)
	}

	<-ctx.Done()
	portal.Drain()
	slog.Info("stopping")
	time.Sleep(c.DrainDelay)
	grace, cancel := context.WithTimeout(working, shutdownGrace)
	defer cancel()
	var closing sync.WaitGroup
	for _, o := range outlets {
		closing.Go(func() {
			if o.Shutdown(grace) != nil {
				slog.Warn("requests did not finish in time, and were cut off")
				_ = o.Close() // it could only complain of the listener, which is closed already
			}
		})
	}
	portal.CloseSockets(grace)
	closing.Wait()
	stopWork()
	return group.Wait()
}
