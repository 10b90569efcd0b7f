package heat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"libretto/internal/pause"
	"libretto/internal/plan"
	"libretto/internal/target"
)

// StackName returns the name of a service's stack.
func StackName(serviceID string) string { return "libretto-" + serviceID }

// A stack's tags say whose it is, and which translation it was last given.
func ownerTag(serviceID string) string       { return "libretto-service-" + serviceID }
func digestTag(t *target.Translation) string { return "libretto-state-" + t.Digest() }

type stack struct {
	ID     string   `json:"id"`
	Name   string   `json:"stack_name"`
	State  state    `json:"stack_status"`
	Reason string   `json:"stack_status_reason"`
	Tags   []string `json:"tags"`

	heat *gophercloud.ServiceClient
}

// A state is an action and how far it is, such as CREATE_IN_PROGRESS.
type state string

func (s state) is(action string) bool { return strings.HasPrefix(string(s), action+"_") }
func (s state) busy() bool            { return strings.HasSuffix(string(s), "_IN_PROGRESS") }
func (s state) failed() bool          { return strings.HasSuffix(string(s), "_FAILED") }

// errForeign is for a stack that has a service's name, but not its tag.
var errForeign = &target.Error{Message: "The cloud has a stack with this service's name that is not marked as this service's, so Libretto leaves it alone."}

// find returns a service's stack, or nil. Heat stores a stack and its tags one
// after the other, so one that lacks them counts as foreign only if that lasts.
func (d *driver) find(ctx context.Context, s target.Service) (*stack, error) {
	const looks, wait = 4, 400 * time.Millisecond
	for look := 1; ; look++ {
		found, err := d.findOnce(ctx, s)
		if !errors.Is(err, errForeign) || look == looks {
			return found, err
		}
		if err := pause.For(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (d *driver) findOnce(ctx context.Context, s target.Service) (*stack, error) {
	if s.ID == "" {
		return nil, target.Refused("A service needs an id before it can have a stack.")
	}
	heat, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	var answer struct{ Stacks []*stack }
	if err := get(ctx, heat, heat.ServiceURL("stacks")+"?name="+url.QueryEscape(StackName(s.ID)), &answer); err != nil {
		return nil, explain("Heat", err)
	}
	for _, found := range answer.Stacks {
		if found.Name != StackName(s.ID) {
			continue
		}
		if !slices.Contains(found.Tags, ownerTag(s.ID)) {
			return nil, errForeign
		}
		found.heat = heat
		return found, nil
	}
	return nil, nil
}

func (s *stack) url(parts ...string) string {
	return s.heat.ServiceURL(append([]string{"stacks", s.Name, s.ID}, parts...)...)
}

func (s *stack) has(t *target.Translation) bool { return slices.Contains(s.Tags, digestTag(t)) }

func (s *stack) act(ctx context.Context, action string) error {
	_, err := s.heat.Post(ctx, s.url("actions"), map[string]any{action: nil}, nil, &gophercloud.RequestOpts{OkCodes: []int{http.StatusOK}}) //nolint:bodyclose // gophercloud closes it
	return explain("Heat", err)
}

// A part is a resource as Heat reports it.
type part struct {
	Name     string `json:"resource_name"`
	Kind     string `json:"resource_type"`
	State    state  `json:"resource_status"`
	Reason   string `json:"resource_status_reason"`
	Physical string `json:"physical_resource_id"`
	Links    []gophercloud.Link
	Parent   string `json:"parent_resource"`
}

// isWrapper reports whether a part is a group or a member, which has a stack of its own.
func (p part) isWrapper() bool {
	return p.Kind == "OS::Heat::AutoScalingGroup" || strings.HasSuffix(p.Kind, ".yaml")
}

// withoutEchoes drops the failures of wrappers, where they repeat one from inside.
func withoutEchoes(parts []part) []part {
	if !slices.ContainsFunc(parts, func(p part) bool { return p.Parent != "" && !p.isWrapper() && p.State.failed() }) {
		return parts
	}
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.isWrapper() && p.State.failed() })
}

// parts returns the stack's resources, and those of its groups' members.
func (s *stack) parts(ctx context.Context) ([]part, error) {
	var answer struct{ Resources []part }
	err := get(ctx, s.heat, s.url("resources")+"?nested_depth=2", &answer)
	return answer.Resources, explain("Heat", err)
}

// desired is a translation, opened.
type desired struct {
	private
	*target.Translation
}

func open(t *target.Translation) (*desired, error) {
	want := &desired{Translation: t}
	decoder := json.NewDecoder(bytes.NewReader(t.Private))
	decoder.UseNumber()
	if err := decoder.Decode(&want.private); err != nil {
		return nil, target.Refused("This is not a translation for Heat.")
	}
	return want, nil
}

func (w *desired) main() []byte {
	if text, ok := w.Files[mainFile]; ok {
		return text
	}
	return w.Document
}

// owner returns the node of a part. Heat names a group's members at random.
func (w *desired) owner(p part) string {
	if node, ok := w.Owners[p.Name]; ok {
		return node
	}
	return w.Owners[p.Parent]
}

// A request is the body of a create or an update. It replaces gophercloud's
// options, which would read whatever file or address a template names.
type request map[string]any

func (r request) ToStackCreateMap() (map[string]any, error) { return r, nil }
func (r request) ToStackUpdateMap() (map[string]any, error) { return r, nil }

func (w *desired) request(s target.Service) request {
	files := map[string]string{}
	for name, text := range w.Files {
		if name != mainFile {
			files[name] = string(text)
		}
	}
	r := request{
		"template": string(w.main()), "files": files, "tags": ownerTag(s.ID) + "," + digestTag(w.Translation),
		// A failure stays in place, to be seen and retried; the portal rolls back when it is asked to.
		"disable_rollback": true,
	}
	if len(w.Parameters) > 0 {
		r["parameters"] = w.Parameters
	}
	return r
}

// mask takes the secrets out of what Heat says, which may quote any value.
func (w *desired) mask(text string) string { return w.maskFrom(text, 1) }

// maskFrom is mask for the secrets of at least some length.
func (w *desired) maskFrom(text string, length int) string {
	var secrets []string
	var collect func(v any)
	collect = func(v any) {
		switch v := v.(type) {
		case string:
			quoted, _ := json.Marshal(v) // a string always encodes
			secrets = append(secrets, v, string(quoted[1:len(quoted)-1]), strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`).Replace(v))
		case json.Number:
			secrets = append(secrets, v.String())
		case []any:
			for _, entry := range v {
				collect(entry)
			}
		case map[string]any:
			for _, entry := range v {
				collect(entry)
			}
		}
	}
	collect(w.Parameters)
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= length {
			pairs = append(pairs, secret, plan.Mask)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// refusal is explain for a create or an update.
func (d *driver) refusal(w *desired, err error) error {
	if d.auth.ApplicationCredentialSecret != "" && gophercloud.ResponseCodeIs(err, http.StatusForbidden) {
		return target.Refused("Heat refuses to create stacks for an application credential: each stack needs a Keystone trust, which Keystone by default " +
			"does not let an application credential make. Use a user's password for this target, or ask the cloud's operator to allow such trusts.")
	}
	failure, ok := errors.AsType[*target.Error](explain("Heat", err))
	if !ok {
		return err
	}
	masked := &target.Error{Message: w.mask(failure.Message), Temporary: failure.Temporary}
	longest := 0
	for name, node := range w.Owners {
		if len(name) > longest && strings.Contains(failure.Message, "resources."+name) {
			longest, masked.Node = len(name), node
		}
	}
	return masked
}
