package main

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// tlsFlags make the portal serve HTTPS itself.
type tlsFlags struct {
	TLSCert string `name:"tls-cert" help:"Serve HTTPS with the certificate chain in this PEM file, which is read again when it is renewed." and:"tls" placeholder:"FILE"`
	TLSKey  string `name:"tls-key" help:"The certificate's private key." and:"tls" placeholder:"FILE"`
}

// tlsConfig returns nil if the portal speaks plain HTTP.
func (f tlsFlags) tlsConfig() (*tls.Config, error) {
	if f.TLSCert == "" && f.TLSKey == "" {
		return nil, nil
	}
	c := &certificate{
		files:    f,
		look:     rate.Sometimes{Interval: time.Second},
		complain: rate.Sometimes{Interval: time.Minute},
	}
	if err := c.load(); err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{GetCertificate: c.get}, nil
}

// A certificate follows its files.
type certificate struct {
	files          tlsFlags
	look, complain rate.Sometimes
	current        atomic.Pointer[tls.Certificate]
}

func (c *certificate) load() error {
	pair, err := tls.LoadX509KeyPair(c.files.TLSCert, c.files.TLSKey)
	if err != nil {
		return err
	}
	if old := c.current.Swap(&pair); old != nil && !old.Leaf.Equal(pair.Leaf) {
		slog.Info("the certificate has been renewed", "expires", pair.Leaf.NotAfter)
	}
	return nil
}

// get keeps the last good pair while the files are not one, as happens in the middle of a renewal.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.look.Do(func() {
		if err := c.load(); err != nil {
			c.complain.Do(func() { slog.Warn("the certificate cannot be read again; the last one stays in use", "error", err) })
		}
	})
	return c.current.Load(), nil
}
