package main

import "libretto/internal/target/kubernetes"

func init() { targetKinds["kubernetes"] = kubernetes.Kind{} }
