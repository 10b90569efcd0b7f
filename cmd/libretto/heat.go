package main

import "libretto/internal/target/heat"

func init() { targetKinds["heat"] = heat.Kind{} }
