package tosca

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Match returns the capability through which a node of type target fulfils a
// requirement of a node of type source. The error says why there is none.
func Match(source *Type, def *RequirementDef, target *Type) (*CapabilityDef, error) {
	result := matchKey{source, target, def.Node, def.Capability, def.Relationship, def.CapabilityName}.match()
	if result.reason != "" {
		return nil, errors.New(result.reason)
	}
	return result.capability, nil
}

// A matchKey is all that decides whether a target fits.
type matchKey struct {
	source, target                 *Type
	node, capability, relationship *Type
	capabilityName                 string
}

type matchResult struct {
	capability *CapabilityDef // the best there is, even if it does not fit
	reason     string
	// clear is set when the target is not what the types ask for, but there is
	// no doubt about how the two nodes are meant to be joined.
	clear bool
}

func (c *topologyChecker) matchTarget(n *Node, r *Requirement) {
	key := matchKey{n.Type, r.Target.Type, r.NodeType, r.CapabilityType, r.Relationship.Type, r.CapabilityName}
	result, known := c.matches[key]
	if !known {
		result = key.match()
		c.matches[key] = result
	}
	if r.Capability = result.capability; result.reason == "" {
		return
	}
	c.failUnless(result.clear)(CodeTarget, cmp.Or(field(r.YAML, "node"), r.YAML), "node %q cannot fulfil requirement %q of node %q: %s", r.Target.Name, r.Name, n.Name, result.reason)
}

func (k matchKey) match() matchResult {
	if k.target == nil || k.target.partial {
		return matchResult{}
	}
	var best matchResult
	for _, def := range k.target.Capabilities.Values() {
		if k.capabilityName != "" && def.Name != k.capabilityName || !k.offers(def) {
			continue
		}
		result := matchResult{capability: def, reason: k.refusal(def), clear: true}
		if best.capability == nil || result.reason == "" {
			best = result
		}
		if result.reason == "" {
			break
		}
	}
	switch {
	case k.node != nil && !k.target.DerivesFrom(k.node):
		best.reason = fmt.Sprintf("it is of type %s, not %s", k.target.Name, k.node.Name)
	case best.capability != nil:
	case k.capabilityName != "" && !k.target.Capabilities.Has(k.capabilityName):
		best.reason = fmt.Sprintf("type %s has no capability %q", k.target.Name, k.capabilityName)
	case k.capabilityName != "":
		best.reason = fmt.Sprintf("its capability %q is not of type %s", k.capabilityName, k.capability.Name)
	case k.capability != nil:
		// A type that names a node without the capability that it asks for is at fault itself.
		best.reason, best.clear = fmt.Sprintf("type %s has no capability of type %s", k.target.Name, k.capability.Name), k.node != nil
	}
	return best
}

func (k matchKey) offers(def *CapabilityDef) bool {
	if k.capability == nil || def.Type == nil || def.Type.partial || def.Type.DerivesFrom(k.capability) {
		return true
	}
	// Later editions of the Simple Profile ask for Compute where 1.0 offers Container.
	return def.Type.BuiltIn() && k.capability.BuiltIn() && def.Type.File != k.capability.File && k.capability.DerivesFrom(def.Type) ||
		k.capability.BuiltIn() && k.capability.ID == "tosca.capabilities.Compute" && def.Type.Is("tosca.capabilities.Container") &&
			def.Type.File.Dialect == V10
}

// refusal returns which restriction forbids a relationship to a capability, or "".
func (k matchKey) refusal(def *CapabilityDef) string {
	if !allows(def.ValidSources, k.source) {
		return fmt.Sprintf("its capability %q serves only nodes of type %s", def.Name, typeNames(def.ValidSources))
	}
	r := k.relationship
	switch {
	case r == nil:
	case !allows(def.ValidRelationships, r):
		return fmt.Sprintf("its capability %q takes only relationships of type %s", def.Name, typeNames(def.ValidRelationships))
	case !allows(r.ValidCapabilities, def.Type) && !slices.ContainsFunc(r.ValidCapabilities, k.target.DerivesFrom):
		return fmt.Sprintf("a relationship of type %s ends only at a capability of type %s", r.Name, typeNames(r.ValidCapabilities))
	case !allows(r.ValidTargets, k.target):
		return fmt.Sprintf("a relationship of type %s ends only at a node of type %s", r.Name, typeNames(r.ValidTargets))
	case !allows(r.ValidSources, k.source):
		return fmt.Sprintf("a relationship of type %s starts only at a node of type %s", r.Name, typeNames(r.ValidSources))
	}
	return ""
}
