// Package kubernetes translates plans into Kubernetes manifests, and applies them to a cluster.
package kubernetes
