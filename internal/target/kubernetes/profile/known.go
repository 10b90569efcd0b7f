package profile

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// knowledge is what a profile says of a kind beyond its schema.
type knowledge struct {
	description  string
	capabilities []string // each "name type"
	requirements []requirement
	attributes   []attribute
	wired        []string // required fields that a relationship can fill
	needed       []string // fields that the server demands, although the schema does not
}

type requirement struct {
	name, capability, relationship string
	many                           bool
}

type attribute struct{ name, typ, description string }

func wellKnown(qualified string) knowledge {
	selects := requirement{"pods", "k8s.Pods", "k8s.Selects", false}
	binding := []requirement{{"role", "k8s.Permissions", "k8s.Grants", false}, {"subject", "k8s.Identity", "k8s.GrantsTo", true}}
	switch qualified {
	case "Deployment.apps":
		return knowledge{description: "Keeps a number of equal pods running, and replaces them in turn on a change.", capabilities: []string{"replicas k8s.Replicas"}}
	case "StatefulSet.apps":
		return knowledge{description: "Runs pods that each keep their name and their disks.", capabilities: []string{"replicas k8s.Replicas"}, wired: []string{"spec.serviceName"}}
	case "DaemonSet.apps":
		return knowledge{description: "Runs one pod on every machine of the cluster."}
	case "Job.batch":
		return knowledge{description: "Runs pods until their work is done."}
	case "CronJob.batch":
		return knowledge{description: "Starts a job on a schedule."}
	case "Service":
		return knowledge{
			description:  "Gives a workload's pods one stable address.",
			capabilities: []string{"address k8s.Address"},
			requirements: []requirement{selects},
			attributes: []attribute{
				{"host", "string", "Its name inside the cluster."},
				{"port", "integer", "Its first port."},
				{"cluster_ip", "string", "Its address inside the cluster."},
				{"external_address", "string", "The address of its load balancer, if it has one."},
			},
		}
	case "Ingress.networking.k8s.io":
		return knowledge{
			description:  "Lets HTTP requests from outside reach services.",
			requirements: []requirement{{"backend", "k8s.Address", "k8s.RoutesTo", true}, {"certificate", "k8s.Credentials", "k8s.SecuredBy", false}},
			attributes:   []attribute{{"url", "string", "Where its first rule answers."}},
		}
	case "NetworkPolicy.networking.k8s.io":
		return knowledge{description: "Limits who may talk to a workload's pods, and they to whom.", requirements: []requirement{selects}, wired: []string{"spec.podSelector"}}
	case "PodDisruptionBudget.policy":
		return knowledge{description: "Limits how many of a workload's pods maintenance may stop at once.", requirements: []requirement{selects}}
	case "HorizontalPodAutoscaler.autoscaling":
		return knowledge{
			description:  "Adds and removes a workload's pods with its load.",
			requirements: []requirement{{"scales", "k8s.Replicas", "k8s.Scales", false}},
			wired:        []string{"spec.scaleTargetRef"},
			needed:       []string{"spec"},
		}
	case "ConfigMap":
		return knowledge{description: "Holds settings that pods read as variables or files.", capabilities: []string{"settings k8s.Settings", "volume k8s.Mountable"}}
	case "Secret":
		return knowledge{
			description:  "Holds passwords and keys that pods read as variables or files.",
			capabilities: []string{"settings k8s.Settings", "volume k8s.Mountable", "credentials k8s.Credentials"},
		}
	case "PersistentVolumeClaim":
		return knowledge{
			description:  "Asks for a disk that outlasts the pods that mount it.",
			capabilities: []string{"volume k8s.Mountable"},
			needed:       []string{"spec", "spec.resources", "spec.resources.requests"},
		}
	case "ServiceAccount":
		return knowledge{description: "An identity for pods toward the cluster.", capabilities: []string{"identity k8s.Identity"}}
	case "Role.rbac.authorization.k8s.io":
		return knowledge{description: "A set of permissions in one namespace.", capabilities: []string{"permissions k8s.Permissions"}}
	case "ClusterRole.rbac.authorization.k8s.io":
		return knowledge{description: "A set of permissions for any namespace.", capabilities: []string{"permissions k8s.Permissions"}}
	case "RoleBinding.rbac.authorization.k8s.io":
		return knowledge{description: "Gives accounts a role in one namespace.", requirements: binding, wired: []string{"roleRef"}}
	case "ClusterRoleBinding.rbac.authorization.k8s.io":
		return knowledge{description: "Gives accounts a role in the whole cluster.", requirements: binding, wired: []string{"roleRef"}}
	case "Namespace":
		return knowledge{description: "A part of the cluster with names of its own.", capabilities: []string{"scope k8s.Scope"}}
	}
	return knowledge{}
}

func (k knowledge) addTo(nodeType *yaml.Node) {
	attributes, capabilities, requirements := block(), block(), list()
	for _, a := range k.attributes {
		set(attributes, a.name, flow("type", a.typ, "description", a.description))
	}
	for _, c := range k.capabilities {
		name, typ, _ := strings.Cut(c, " ")
		set(capabilities, name, typ)
	}
	for _, r := range k.requirements {
		most := any(int64(1))
		if r.many {
			most = "UNBOUNDED"
		}
		def := flow("capability", r.capability, "relationship", r.relationship, "count_range", list(int64(0), most))
		requirements.Content = append(requirements.Content, block(r.name, def))
	}
	for i, section := range []*yaml.Node{attributes, capabilities, requirements} {
		if len(section.Content) > 0 {
			set(nodeType, []string{"attributes", "capabilities", "requirements"}[i], section)
		}
	}
}
