package service

import (
	"context"

	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/webhook"
)

// An announcement is what webhooks learn of a service. It has no inputs, and no reason for a failure, which may quote them.
type announcement struct {
	ID       string       `json:"id"`
	Name     string       `json:"name"`
	Team     auth.Team    `json:"team"`
	Item     string       `json:"item,omitempty"`
	Version  string       `json:"version,omitempty"`
	Target   string       `json:"target"`
	Revision int64        `json:"revision"`
	State    target.State `json:"state"`
	Path     string       `json:"path"`
	Change   Kind         `json:"change,omitempty"`
	Actor    string       `json:"actor,omitempty"`
}

func (s Service) announce(ctx context.Context, tx *store.Tx, event webhook.Type, change Kind, actor string) error {
	return webhook.Emit(ctx, tx, webhook.Event{Type: event, Subject: s.ID, Data: announcement{
		ID: s.ID, Name: s.Name, Team: s.Team, Item: s.Item, Version: s.Version, Target: s.Target,
		Revision: s.Revision, State: s.State, Path: s.Link(), Change: change, Actor: actor,
	}})
}

// announceRevision tells of what was asked for and, if no target has work to do, of the result.
func (s Service) announceRevision(ctx context.Context, tx *store.Tx, kind Kind, actor auth.Actor) error {
	event := webhook.ServiceChanged
	switch kind {
	case KindOrder:
		event = webhook.ServiceOrdered
	case KindRemove:
		event = webhook.ServiceRemovalRequested
	}
	if err := s.announce(ctx, tx, event, kind, actor.Name); err != nil {
		return err
	}
	return s.announceState(ctx, tx, s.State)
}

var stateEvents = map[target.State]webhook.Type{
	target.Waiting:  webhook.ServiceWaiting,
	target.Recorded: webhook.ServiceRecorded,
	target.Running:  webhook.ServiceRunning,
	target.Faulty:   webhook.ServiceFailed,
	target.Removed:  webhook.ServiceRemoved,
}

// announceState tells of a state in which the service has come to rest.
func (s Service) announceState(ctx context.Context, tx *store.Tx, state target.State) error {
	event, atRest := stateEvents[state]
	if !atRest {
		return nil
	}
	s.State = state
	return s.announce(ctx, tx, event, "", "")
}
