package heat

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"gopkg.in/yaml.v3"

	"libretto/internal/fault"
	"libretto/internal/target"
)

// cloudsFile is a clouds.yaml. gophercloud's reader is of no use here, since
// it consults the environment and follows a file's paths on this machine.
type cloudsFile struct {
	Clouds map[string]cloud `yaml:"clouds"`
}

type cloud struct {
	Auth         login  `yaml:"auth"`
	AuthType     string `yaml:"auth_type,omitempty"`
	Region       string `yaml:"region_name,omitempty"`
	Interface    string `yaml:"interface,omitempty"`
	EndpointType string `yaml:"endpoint_type,omitempty"`
	Verify       *bool  `yaml:"verify,omitempty"`
	Insecure     bool   `yaml:"insecure,omitempty"`
	// These three are paths elsewhere, and must be PEM text here.
	CACert string `yaml:"cacert,omitempty"`
	Cert   string `yaml:"cert,omitempty"`
	Key    string `yaml:"key,omitempty"`
	// Offer goes over what the cloud says of itself.
	Offer Offer `yaml:"libretto,omitempty"`
}

type login struct {
	URL               string `yaml:"auth_url"`
	Username          string `yaml:"username,omitempty"`
	UserID            string `yaml:"user_id,omitempty"`
	Password          string `yaml:"password,omitempty"`
	ProjectName       string `yaml:"project_name,omitempty"`
	ProjectID         string `yaml:"project_id,omitempty"`
	UserDomainName    string `yaml:"user_domain_name,omitempty"`
	UserDomainID      string `yaml:"user_domain_id,omitempty"`
	ProjectDomainName string `yaml:"project_domain_name,omitempty"`
	ProjectDomainID   string `yaml:"project_domain_id,omitempty"`
	DomainName        string `yaml:"domain_name,omitempty"`
	DomainID          string `yaml:"domain_id,omitempty"`
	CredentialID      string `yaml:"application_credential_id,omitempty"`
	CredentialName    string `yaml:"application_credential_name,omitempty"`
	CredentialSecret  string `yaml:"application_credential_secret,omitempty"`
}

// checkOffer reads the key "libretto" strictly. The rest of a clouds.yaml may
// hold other programs' settings, but here an unknown one is a typing error,
// which would leave machines without their network or their key.
func checkOffer(credentials []byte) error {
	var file struct {
		Clouds map[string]struct {
			Offer Offer                `yaml:"libretto"`
			Other map[string]yaml.Node `yaml:",inline"`
		}
		Other map[string]yaml.Node `yaml:",inline"`
	}
	decoder := yaml.NewDecoder(bytes.NewReader(credentials))
	decoder.KnownFields(true)
	if decoder.Decode(&file) != nil {
		return fault.New(fault.Invalid, `Under "libretto", a setting is unknown or has the wrong form. There can be network, subnet, `+
			`public_network, key_name, a list of flavors (id, name, and as numbers vcpus, ram in MiB and disk in GiB), `+
			`and a list of images (id, name, os_type, os_distro, os_version, architecture).`)
	}
	return nil
}

// Fields are the usual parts of a clouds.yaml, as a form asks for them. A
// password needs a user and a project; an application credential needs neither.
type Fields struct {
	AuthURL, Region                string
	Username, Password, UserDomain string
	Project, ProjectDomain         string // names; a domain is "Default" if left out
	CredentialID, CredentialSecret string
	CACert                         string // PEM, for a private authority
}

// CloudsYAML returns the credentials for Kind.Open.
func CloudsYAML(f Fields) []byte {
	trim := strings.TrimSpace
	text, _ := yaml.Marshal(cloudsFile{Clouds: map[string]cloud{"openstack": { // strings always encode
		Region: trim(f.Region), CACert: trim(f.CACert),
		Auth: login{URL: trim(f.AuthURL), Username: trim(f.Username), Password: f.Password, UserDomainName: trim(f.UserDomain),
			ProjectName: trim(f.Project), ProjectDomainName: trim(f.ProjectDomain),
			CredentialID: trim(f.CredentialID), CredentialSecret: f.CredentialSecret},
	}}})
	return text
}

// Open implements target.Kind. The credentials are a clouds.yaml with one cloud.
func (Kind) Open(credentials []byte) (target.Driver, error) {
	var file cloudsFile
	// The parser's messages may quote a password.
	malformed := yaml.Unmarshal(credentials, &file) != nil
	if len(file.Clouds) == 0 {
		return nil, fault.New(fault.Invalid, `This is not a clouds.yaml, which is YAML with a cloud under "clouds".`)
	}
	if err := checkOffer(credentials); err != nil {
		return nil, err
	}
	if malformed {
		return nil, fault.New(fault.Invalid, "A setting of this clouds.yaml has the wrong form, or is given twice. Put quotes around a password that starts with a bracket.")
	}
	names := sortedKeys(file.Clouds)
	if len(names) > 1 {
		return nil, fault.New(fault.Invalid, "This clouds.yaml has several clouds (%s). Keep only the one for this target.", strings.Join(names, ", "))
	}
	c := file.Clouds[names[0]]
	options, err := c.authOptions()
	if err != nil {
		return nil, err
	}
	config, err := c.tlsConfig()
	if err != nil {
		return nil, err
	}
	availability := strings.TrimSuffix(cmp.Or(c.Interface, c.EndpointType, "public"), "URL")
	return &driver{
		auth: options, offer: c.Offer,
		endpoint: gophercloud.EndpointOpts{Region: c.Region, Availability: gophercloud.Availability(availability)},
		http: http.Client{Timeout: 2 * time.Minute, CheckRedirect: stayOnHost, Transport: encrypted{&http.Transport{
			TLSClientConfig: config, TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 30 * time.Second,
			DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		}}},
	}, nil
}

func (c cloud) authOptions() (gophercloud.AuthOptions, error) {
	a := c.Auth
	options := gophercloud.AuthOptions{IdentityEndpoint: a.URL, AllowReauth: true, UserID: a.UserID}
	if a.UserID == "" && a.CredentialID == "" {
		options.Username = a.Username
		options.DomainID, options.DomainName = domain(a.UserDomainID, a.UserDomainName, a)
	}
	address, err := url.Parse(a.URL)
	complaint := ""
	switch user := cmp.Or(a.Username, a.UserID); {
	case err != nil || address.Host == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http":
		complaint = "auth_url must be the address of Keystone, such as https://cloud.example.org:5000/v3."
	case !isProtected(address):
		complaint = "auth_url must start with https://, or the password would travel in the clear."
	case a.CredentialSecret != "" && (a.CredentialID != "" || a.CredentialName != "" && user != ""):
		options.ApplicationCredentialID, options.ApplicationCredentialName = a.CredentialID, a.CredentialName
		options.ApplicationCredentialSecret = a.CredentialSecret
	case c.AuthType != "" && !strings.HasSuffix(c.AuthType, "password") && !strings.HasSuffix(c.AuthType, "applicationcredential"):
		complaint = "Libretto signs in with a password or an application credential, and not by this auth_type."
	case user == "" || a.Password == "":
		complaint = "The credentials need a username and a password, or an application credential's id and secret. A downloaded clouds.yaml often leaves the password out."
	case a.ProjectID != "":
		options.Password, options.Scope = a.Password, &gophercloud.AuthScope{ProjectID: a.ProjectID}
	case a.ProjectName != "":
		options.Password, options.Scope = a.Password, &gophercloud.AuthScope{ProjectName: a.ProjectName}
		options.Scope.DomainID, options.Scope.DomainName = domain(a.ProjectDomainID, a.ProjectDomainName, a)
	default:
		complaint = "The credentials need a project_id or a project_name."
	}
	if complaint != "" {
		return options, fault.New(fault.Invalid, "%s", complaint)
	}
	return options, nil
}

// domain returns either an id or a name, as Keystone takes only one.
func domain(id, name string, a login) (string, string) {
	if id == "" && name == "" {
		id, name = a.DomainID, a.DomainName
	}
	if id != "" {
		return id, ""
	}
	return "", cmp.Or(name, "Default")
}

func (c cloud) tlsConfig() (*tls.Config, error) {
	if c.Insecure || c.Verify != nil && !*c.Verify {
		return nil, fault.New(fault.Invalid, "Libretto always verifies TLS. In place of turning that off, give the authority's certificate as cacert.")
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CACert != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(c.CACert)) {
			return nil, fault.New(fault.Invalid, "cacert must be the certificate itself, as PEM text. Libretto reads no file that credentials name.")
		}
	}
	if c.Cert != "" || c.Key != "" {
		pair, err := tls.X509KeyPair([]byte(c.Cert), []byte(cmp.Or(c.Key, c.Cert)))
		if err != nil {
			return nil, fault.New(fault.Invalid, "cert and key must be a certificate and its key, as PEM text. Libretto reads no file that credentials name.")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// isProtected reports whether nobody on a network can read what goes to an address.
func isProtected(address *url.URL) bool {
	return address.Scheme == "https" || address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}

// encrypted holds the addresses in Keystone's catalog to the same rule as auth_url.
type encrypted struct{ http.RoundTripper }

func (e encrypted) RoundTrip(r *http.Request) (*http.Response, error) {
	if !isProtected(r.URL) {
		return nil, target.Refused("The cloud names %s without TLS, where Libretto sends no credentials.", r.URL.Host)
	}
	return e.RoundTripper.RoundTrip(r)
}

// stayOnHost keeps the token, which is in a header that a redirect carries along.
func stayOnHost(r *http.Request, earlier []*http.Request) error {
	if r.URL.Host != earlier[0].URL.Host || len(earlier) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}
