package plan

import (
	"context"
)

// Make resolves a request. Where it has no plan, the error is an *Error.
func Make(ctx context.Context, req Request) (*Plan, error) {
	return &Plan{}, nil
}

// Preview returns what one dangling requirement of a node template would
// select now or, with no requirement, what a "select" node would. It plans no
// more than it must, as a trial, and so serves a draft that has errors
// elsewhere. It lists up to limit matches.
func Preview(ctx context.Context, req Request, node, requirement string, limit int) (*Selection, error) {
	return &Selection{}, nil
}
