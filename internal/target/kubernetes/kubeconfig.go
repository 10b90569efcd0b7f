package kubernetes

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"time"

	"gopkg.in/yaml.v3"
	"k8s.io/client-go/rest"

	"libretto/internal/fault"
)

const (
	maxKubeconfig  = 1 << 20
	requestTimeout = 30 * time.Second
)

// kubeconfig is read here, and not by client-go's loader, which would run the commands and read the
// files that it names. Whatever these types do not list is refused.
type kubeconfig struct {
	Current  string `yaml:"current-context"`
	Contexts []struct {
		Name    string
		Context struct{ Cluster, User string }
	}
	Clusters []struct {
		Name    string
		Cluster clusterConfig
	}
	Users []struct {
		Name string
		User userConfig
	}
}

type clusterConfig struct {
	Server     string
	Authority  string         `yaml:"certificate-authority-data"`
	ServerName string         `yaml:"tls-server-name"`
	Insecure   bool           `yaml:"insecure-skip-tls-verify"`
	Other      map[string]any `yaml:",inline"`
}

type userConfig struct {
	Token       string
	Certificate string         `yaml:"client-certificate-data"`
	Key         string         `yaml:"client-key-data"`
	Other       map[string]any `yaml:",inline"`
}

// RESTConfig reads the current context of a kubeconfig whose credentials are all inline.
func RESTConfig(text []byte) (*rest.Config, error) {
	if len(text) > maxKubeconfig {
		return nil, invalid("The kubeconfig is larger than the limit of 1 MiB.")
	}
	var file kubeconfig
	if yaml.Unmarshal(text, &file) != nil { // the parser's words may quote a secret
		return nil, invalid("This is not a kubeconfig: it must be YAML with clusters, users and contexts.")
	}
	cluster, user, err := file.current()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(refuseOthers(cluster.Other), refuseOthers(user.Other)); err != nil {
		return nil, err
	}
	switch server, err := url.Parse(cluster.Server); {
	case err != nil || server.Scheme != "https" || server.Host == "" || server.User != nil:
		return nil, invalid("The cluster's server must be an address that starts with https://, with no user in it.")
	case cluster.Insecure:
		return nil, invalid("The server's certificate is always verified. Replace insecure-skip-tls-verify by certificate-authority-data.")
	case user.Token == "" && (user.Certificate == "" || user.Key == ""):
		return nil, invalid("The user needs a token, or client-certificate-data and client-key-data.")
	}
	config := &rest.Config{
		Host: cluster.Server, BearerToken: user.Token, UserAgent: manager, Timeout: requestTimeout,
		QPS:                       -1, // the server has its own fair queues
		WarningHandlerWithContext: rest.NoWarnings{},
	}
	config.ServerName = cluster.ServerName
	for _, part := range []struct {
		name, text string
		into       *[]byte
	}{
		{"certificate-authority-data", cluster.Authority, &config.CAData},
		{"client-certificate-data", user.Certificate, &config.CertData},
		{"client-key-data", user.Key, &config.KeyData},
	} {
		if *part.into, err = base64.StdEncoding.DecodeString(part.text); err != nil {
			return nil, invalid("The kubeconfig's %s is not Base64.", part.name)
		}
	}
	return config, nil
}

func (k *kubeconfig) current() (cluster *clusterConfig, user *userConfig, err error) {
	for _, context := range k.Contexts {
		if context.Name != k.Current && (k.Current != "" || len(k.Contexts) > 1) {
			continue
		}
		for _, c := range k.Clusters {
			if c.Name == context.Context.Cluster {
				cluster = &c.Cluster
			}
		}
		for _, u := range k.Users {
			if u.Name == context.Context.User {
				user = &u.User
			}
		}
		if cluster == nil || user == nil {
			return nil, nil, invalid("The kubeconfig lacks the cluster or the user that its context names.")
		}
		return cluster, user, nil
	}
	return nil, nil, invalid("The kubeconfig needs a current-context that names one of its contexts.")
}

func refuseOthers(settings map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if settings[key] == nil {
			continue
		}
		switch key {
		case "extensions", "disable-compression":
		case "exec", "auth-provider":
			return invalid("The kubeconfig signs in with a program (%s), which the portal does not run. Use a service account's token.", key)
		case "certificate-authority", "client-certificate", "client-key", "tokenFile":
			return invalid("The kubeconfig names a file (%s), which the portal does not read. \"kubectl config view --minify --flatten\" puts certificates inline.", key)
		case "proxy-url", "username", "password", "as", "as-uid", "as-groups", "as-user-extra":
			return invalid("The kubeconfig's setting %s is not supported.", key)
		default: // not quoted, as a typing error can make a key of a secret
			return invalid("The kubeconfig's cluster or user has a setting that is not known.")
		}
	}
	return nil
}

func invalid(format string, args ...any) error { return fault.New(fault.Invalid, format, args...) }
