package catalog

import (
	"context"

	"libretto/internal/auth"
)

// Trials reports how the template planned with the values that its form accepts.
type Trials struct{}

func (c *Catalog) try(context.Context, auth.Actor, *Content) (Trials, error) { return Trials{}, nil }
