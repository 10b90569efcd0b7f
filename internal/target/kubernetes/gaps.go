package kubernetes

import (
	"slices"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// nameTheRest reports the parts of a plan that no object realises.
func (t *translator) nameTheRest(p *plan.Plan) {
	for _, s := range p.Selections {
		if s.State == plan.Waiting {
			t.gaps.Add(target.Note, s.Node, "It needs something that exists already, and none has been found yet.")
		}
	}
	for _, owner := range t.parts {
		for _, op := range owner.operations {
			switch {
			case owner.role == foreign || op.Implementation == "" || runsImage(op):
			case owner.appliesItself(op):
				t.gaps.Add(target.Note, "", "The scripts that come with the kinds are not run. Their objects are applied directly.")
			case owner.role == platform:
				t.gaps.Add(target.Note, owner.ID, "The script %s is not run, as the cluster is set up already.", op.Implementation)
			default:
				t.gaps.Add(target.Unrealisable, owner.ID, "Kubernetes does not run the script %s.", op.Implementation)
			}
		}
	}
	for _, policy := range p.Policies {
		if policy.Type != plan.SelectionPolicy {
			t.gaps.Add(target.Note, "", "The rule %s is not carried out on Kubernetes.", policy.Name)
		}
	}
	for _, workflow := range p.Workflows {
		t.gaps.Add(target.Note, "", "The procedure %s is not carried out on Kubernetes.", workflow.Name)
	}
}

// appliesItself reports whether an operation is one by which a profile makes or deletes its kind.
func (p *part) appliesItself(op *plan.Operation) bool {
	if p.kindType == nil || op.Definition == nil || op.Definition.Implementation == nil {
		return false
	}
	return slices.ContainsFunc(p.kindType.Interfaces.Values(), func(face *tosca.Interface) bool {
		own := face.Operations.Get(op.Definition.Name)
		return own != nil && own.Implementation == op.Definition.Implementation
	})
}
