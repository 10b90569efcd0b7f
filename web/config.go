package web

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/internal/auth/sso"
)

// Config is what an operator decides about a portal.
type Config struct {
	// URL is the address at which people reach the portal, if the operator gave one.
	URL Origin
	// Listening is the address at which the process itself answers.
	Listening Origin
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies []Network
	// SSO describes the provider of single sign-on, if there is one.
	SSO sso.Config
	// MaxRequests is how many requests are worked on at a time; 0 is the usual number.
	MaxRequests int
	// Version is that of the program.
	Version string
}

// Link returns the whole address of a path, for use outside a request.
func (c Config) Link(path string) string { return string(cmp.Or(c.URL, c.Listening)) + path }

// link returns the whole address of a path, as the caller can reach it.
func (s *Server) link(c echo.Context, path string) string {
	if s.config.URL != "" {
		return s.config.Link(path)
	}
	return c.Scheme() + "://" + c.Request().Host + path
}

// Origin is a scheme and a host as browsers write them, such as https://portal.example.org.
type Origin string

// UnmarshalText implements encoding.TextUnmarshaler. Empty text is no origin.
func (o *Origin) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*o = ""
		return nil
	}
	address, err := url.Parse(strings.ToLower(string(text)))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || address.User != nil {
		return errors.New("expected an address such as https://portal.example.org")
	}
	if strings.Trim(address.Path, "/") != "" || address.RawQuery != "" || address.Fragment != "" {
		return errors.New("the portal cannot be served below a path; give it a host name or a port of its own")
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	*o = Origin(address.Scheme + "://" + strings.TrimSuffix(address.Host, usualPort))
	return nil
}

// Network is a range of IP addresses.
type Network struct{ netip.Prefix }

// UnmarshalText reads a range such as 10.0.0.0/24, or a single address.
func (n *Network) UnmarshalText(text []byte) (err error) {
	if address, err := netip.ParseAddr(string(text)); err == nil {
		n.Prefix = netip.PrefixFrom(address, address.BitLen())
		return nil
	}
	if n.Prefix, err = netip.ParsePrefix(string(text)); err != nil {
		return errors.New("expected an address or a range, such as 10.0.0.5 or 10.0.0.0/24")
	}
	return nil
}

// restoreHost undoes a proxy's change of the Host header, with which the checks of forms and WebSockets compare Origin.
func (c Config) restoreHost(r *http.Request) {
	if c.URL != "" && r.Header.Get(echo.HeaderOrigin) == string(c.URL) {
		_, r.Host, _ = strings.Cut(string(c.URL), "://")
	}
}

// scheme is that of the public address. Without one it is nil, and Echo goes by the connection and X-Forwarded-Proto.
func (c Config) scheme() echo.SchemeExtractor {
	scheme, _, given := strings.Cut(string(c.URL), "://")
	if !given {
		return nil
	}
	return func(*http.Request) string { return scheme }
}

// clientAddress reads X-Forwarded-For from the right, as far as it was written by trusted proxies.
func (c Config) clientAddress() echo.IPExtractor {
	trusted := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxies := range c.TrustedProxies {
		address := proxies.Masked().Addr()
		trusted = append(trusted, echo.TrustIPRange(&net.IPNet{IP: address.AsSlice(), Mask: net.CIDRMask(proxies.Bits(), address.BitLen())}))
	}
	return echo.ExtractIPFromXFFHeader(trusted...)
}
