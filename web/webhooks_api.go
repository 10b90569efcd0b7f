package web

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/internal/auth"
	"libretto/internal/webhook"
)

type webhookPath struct {
	Webhook string `path:"webhook" doc:"The webhook's id."`
}

type webhookSecret struct {
	ID     string `json:"id"`
	Secret string `json:"secret" doc:"Signs its requests. Shown only this once."`
}

type deliveryPage struct {
	Deliveries []webhook.Delivery `json:"deliveries"`
	Next       string             `json:"next,omitempty" doc:"The value of before for the next page."`
}

func (s *Server) webhookAPI() {
	const one = "/webhooks/{webhook}"
	endpoint(s, auth.Admin, huma.Operation{OperationID: "list-webhooks", Method: http.MethodGet, Path: "/webhooks", Summary: "List the webhooks"},
		func(ctx context.Context, actor auth.Actor, _ *struct{}) (*body[[]webhook.Webhook], error) {
			return answer(s.webhooks.List(ctx, actor))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "add-webhook", Method: http.MethodPost, Path: "/webhooks", Summary: "Add a webhook", DefaultStatus: http.StatusCreated},
		func(ctx context.Context, actor auth.Actor, in *body[webhook.Settings]) (*body[webhookSecret], error) {
			added, secret, err := s.webhooks.Add(ctx, actor, in.Body)
			return answer(webhookSecret{ID: added.ID, Secret: secret}, err)
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "get-webhook", Method: http.MethodGet, Path: one, Summary: "Read a webhook"},
		func(ctx context.Context, actor auth.Actor, in *webhookPath) (*body[webhook.Webhook], error) {
			return answer(s.webhooks.Get(ctx, actor, in.Webhook))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "change-webhook", Method: http.MethodPut, Path: one, Summary: "Replace a webhook's settings, or disable it"},
		func(ctx context.Context, actor auth.Actor, in *struct {
			Webhook string `path:"webhook"`
			Body    webhook.Settings
		}) (*body[webhook.Webhook], error) {
			return answer(s.webhooks.Change(ctx, actor, in.Webhook, in.Body))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "remove-webhook", Method: http.MethodDelete, Path: one, Summary: "Remove a webhook and its deliveries"},
		func(ctx context.Context, actor auth.Actor, in *webhookPath) (*struct{}, error) {
			return nil, s.webhooks.Remove(ctx, actor, in.Webhook)
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "replace-webhook-secret", Method: http.MethodPost, Path: one + "/secret", Summary: "Make a new secret; the old one signs too for a day"},
		func(ctx context.Context, actor auth.Actor, in *webhookPath) (*body[webhookSecret], error) {
			secret, err := s.webhooks.ReplaceSecret(ctx, actor, in.Webhook)
			return answer(webhookSecret{ID: in.Webhook, Secret: secret}, err)
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "test-webhook", Method: http.MethodPost, Path: one + "/test", Summary: "Send a test event, and say what came of it"},
		func(ctx context.Context, actor auth.Actor, in *webhookPath) (*body[webhook.Delivery], error) {
			return answer(s.webhooks.Test(ctx, actor, in.Webhook))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "list-deliveries", Method: http.MethodGet, Path: one + "/deliveries", Summary: "List a webhook's deliveries, newest first"},
		func(ctx context.Context, actor auth.Actor, in *struct {
			Webhook string `path:"webhook"`
			webhook.Filter
		}) (*body[deliveryPage], error) {
			page, next, err := s.webhooks.Deliveries(ctx, actor, in.Webhook, in.Filter)
			return answer(deliveryPage{Deliveries: page, Next: next}, err)
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "redeliver", Method: http.MethodPost, Path: one + "/deliveries/{delivery}/redeliver", Summary: "Send a delivery again, and say what came of it"},
		func(ctx context.Context, actor auth.Actor, in *struct {
			Webhook  string `path:"webhook"`
			Delivery string `path:"delivery"`
		}) (*body[webhook.Delivery], error) {
			return answer(s.webhooks.Redeliver(ctx, actor, in.Webhook, in.Delivery))
		})
}
