package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/web"
)

const shutdownGrace = 10 * time.Second

func init() { register("serve", "Run the portal.", &serveCmd{}) }

type serveCmd struct {
	Listen       string         `help:"The address to listen on (default ${default})." default:"127.0.0.1:8080" placeholder:"HOST:PORT"`
	URL          web.Origin     `help:"The address at which people reach the portal, such as https://portal.example.org." placeholder:"URL"`
	TrustedProxy []netip.Prefix `help:"The networks of proxies whose X-Forwarded-For is believed (default: loopback)." default:"127.0.0.0/8,::1/128" placeholder:"CIDR"`
	dataFlags
}

func (c *serveCmd) Run(ctx context.Context) error {
	// First, so that a second portal on the same address changes nothing.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	return c.withStore(ctx, func(db *store.DB) error {
		keeper, err := secret.Load(c.Data)
		if err != nil {
			return err
		}
		config := web.Config{URL: c.URL, Listening: web.Origin(browserAddress(listener)), TrustedProxies: c.TrustedProxy}
		portal := web.New(db, keeper, config)
		if err := portal.Prepare(ctx); err != nil {
			return err
		}
		setup, err := portal.Accounts().NewSetupLink(ctx)
		if err != nil {
			return err
		}
		if c.URL == "" {
			fmt.Println("Libretto is running at", config.Listening)
		} else {
			fmt.Println("Libretto is running at", c.URL, "and listens on", config.Listening)
		}
		if setup != "" {
			fmt.Println("Create the admin's account with this one-time link:", config.Link(web.SetupPath(setup)))
		}
		return serve(ctx, listener, portal)
	})
}

// serve answers requests until ctx ends, and then lets those in progress finish.
func serve(ctx context.Context, listener net.Listener, portal *web.Server) error {
	server := &http.Server{Handler: portal, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		portal.Work(ctx)
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			return server.Close()
		}
		return nil
	})
	return group.Wait()
}

func browserAddress(listener net.Listener) string {
	if tcp, ok := listener.Addr().(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(tcp.Port)
	}
	return "http://" + listener.Addr().String()
}
