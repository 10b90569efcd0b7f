package tosca

import "slices"

// A grammar lists the keys of one kind of definition. Each may also have a
// description and metadata. A key of the other dialect is read all the same,
// as a bent rule.
type grammar struct {
	noun         string
	both, v1, v2 []string
	// extensible is set where tools add keys of their own. Those are ignored,
	// as a bent rule, unless they look like a slip.
	extensible bool
}

func (g *grammar) all() []string {
	return slices.Concat(g.both, g.v1, g.v2, []string{"description", "metadata"})
}

func (g *grammar) named(noun string) *grammar {
	named := *g
	named.noun = noun
	return &named
}

func (g *grammar) has(key string) bool {
	return slices.Contains(g.both, key) || slices.Contains(g.v1, key) || slices.Contains(g.v2, key) || key == "description" || key == "metadata"
}

var (
	fileGrammar = grammar{noun: "a TOSCA file",
		both: []string{"tosca_definitions_version", "dsl_definitions", "repositories", "imports", "artifact_types", "data_types",
			"capability_types", "interface_types", "relationship_types", "node_types", "group_types", "policy_types"},
		v1: []string{"topology_template", "namespace", "tosca_default_namespace", "template_name", "template_author", "template_version"},
		v2: []string{"service_template", "profile", "functions"}}
	importGrammar = grammar{noun: "an import", both: []string{"repository"},
		v1: []string{"file", "namespace_uri", "namespace_prefix"}, v2: []string{"url", "profile", "namespace"}}
	repositoryGrammar = grammar{noun: "repository", both: []string{"url", "credential"}, extensible: true}

	typeGrammars = [kinds]grammar{
		DataType: {noun: "data type", both: []string{"derived_from", "version", "properties", "key_schema", "entry_schema"},
			v1: []string{"constraints", "type"}, v2: []string{"validation", "data_type", "units", "canonical_unit", "prefixes"}, extensible: true},
		ArtifactType: {noun: "artifact type", both: []string{"derived_from", "version", "properties", "mime_type", "file_ext"}, extensible: true},
		CapabilityType: {noun: "capability type", both: []string{"derived_from", "version", "properties", "attributes"},
			v1: []string{"valid_source_types"}, v2: []string{"valid_source_node_types", "valid_relationship_types"}, extensible: true},
		InterfaceType: {noun: "interface type", both: []string{"derived_from", "version", "inputs", "operations", "notifications"}},
		RelationshipType: {noun: "relationship type", both: []string{"derived_from", "version", "properties", "attributes", "interfaces"},
			v1: []string{"valid_target_types"}, v2: []string{"valid_capability_types", "valid_target_node_types", "valid_source_node_types"}, extensible: true},
		NodeType: {noun: "node type",
			both: []string{"derived_from", "version", "properties", "attributes", "capabilities", "requirements", "interfaces", "artifacts"}, extensible: true},
		GroupType: {noun: "group type", both: []string{"derived_from", "version", "properties", "attributes", "members"},
			v1: []string{"interfaces", "targets", "capabilities", "requirements"}, extensible: true},
		PolicyType: {noun: "policy type", both: []string{"derived_from", "version", "properties", "targets", "triggers"}, extensible: true},
	}

	propertyGrammar = grammar{noun: "property", both: []string{"type", "required", "default", "value", "status", "key_schema", "entry_schema", "properties"},
		v1: []string{"constraints", "external-schema"}, v2: []string{"validation"}, extensible: true}
	attributeGrammar = grammar{noun: "attribute", both: []string{"type", "default", "status", "key_schema", "entry_schema"},
		v2: []string{"validation"}, extensible: true}
	parameterGrammar = grammar{noun: "parameter", both: []string{"type", "required", "default", "value", "mapping", "status", "key_schema", "entry_schema"},
		v1: []string{"constraints", "external-schema"}, v2: []string{"validation"}, extensible: true}
	schemaGrammar = grammar{noun: "a schema", both: []string{"type", "key_schema", "entry_schema"},
		v1: []string{"constraints"}, v2: []string{"validation"}, extensible: true}

	capabilityDefGrammar = grammar{noun: "capability", both: []string{"type", "properties", "attributes", "occurrences"},
		v1: []string{"valid_source_types"}, v2: []string{"valid_source_node_types", "valid_relationship_types"}, extensible: true}
	requirementDefGrammar = grammar{noun: "requirement", both: []string{"capability", "node", "relationship", "node_filter"},
		v1: []string{"occurrences"}, v2: []string{"count_range"}, extensible: true}
	relationshipGrammar = grammar{noun: "a relationship", both: []string{"type", "properties", "attributes", "interfaces"}}

	interfaceGrammar      = grammar{noun: "interface", both: []string{"type", "inputs", "operations", "notifications"}}
	operationGrammar      = grammar{noun: "operation", both: []string{"implementation", "inputs", "outputs"}, extensible: true}
	implementationGrammar = grammar{noun: "an implementation", both: []string{"primary", "dependencies", "timeout"}, v1: []string{"operation_host"}}
	artifactGrammar       = grammar{noun: "artifact",
		both: []string{"type", "file", "repository", "artifact_version", "version", "checksum", "checksum_algorithm", "properties"},
		v1:   []string{"deploy_path"}, extensible: true}

	functionGrammar  = grammar{noun: "function", both: []string{"signatures"}}
	signatureGrammar = grammar{noun: "a signature", both: []string{"arguments", "optional_arguments", "variadic", "result", "implementation"}}

	topologyGrammar = grammar{noun: "the template", v2: []string{"functions"},
		both: []string{"inputs", "outputs", "node_templates", "relationship_templates", "groups", "policies", "substitution_mappings", "workflows"}}
	nodeGrammar = grammar{noun: "node",
		both: []string{"type", "properties", "requirements", "capabilities", "interfaces", "artifacts", "attributes", "directives", "node_filter", "copy"},
		v1:   []string{"occurrences", "instance_count"}, v2: []string{"count"}}
	relationshipTemplateGrammar = grammar{noun: "relationship", both: []string{"type", "properties", "attributes", "interfaces", "copy"}}
	capabilityGrammar           = grammar{noun: "capability", both: []string{"properties", "attributes"}, v1: []string{"occurrences"}, v2: []string{"directives"}}
	requirementGrammar          = grammar{noun: "requirement", both: []string{"node", "capability", "relationship", "node_filter"},
		v1: []string{"occurrences"}, v2: []string{"count", "allocation", "directives", "optional"}}
	filterGrammar = grammar{noun: "a filter", both: []string{"properties", "capabilities"}}

	groupGrammar   = grammar{noun: "group", both: []string{"type", "properties", "attributes", "members"}, v1: []string{"interfaces", "targets"}}
	policyGrammar  = grammar{noun: "policy", both: []string{"type", "properties", "targets", "triggers"}, extensible: true}
	triggerGrammar = grammar{noun: "trigger", both: []string{"event", "condition", "action"},
		v1: []string{"event_type", "schedule", "target_filter", "constraint", "period", "evaluations", "method"}, extensible: true}
	workflowGrammar = grammar{noun: "workflow", both: []string{"inputs", "outputs", "steps", "implementation"},
		v1: []string{"preconditions"}, v2: []string{"precondition"}}
	stepGrammar = grammar{noun: "step", both: []string{"target", "target_relationship", "filter", "activities", "on_success", "on_failure"},
		v1: []string{"operation_host"}}
	activityGrammar     = grammar{noun: "an activity", both: []string{"workflow", "operation", "inputs"}}
	substitutionGrammar = grammar{noun: "substitution_mappings",
		both: []string{"node_type", "substitution_filter", "properties", "attributes", "capabilities", "requirements", "interfaces"}}
)

// counterpart returns what the other dialect calls a key, or "".
func counterpart(key string) string {
	for _, pair := range [...][2]string{{"topology_template", "service_template"}, {"constraints", "validation"}, {"file", "url"},
		{"namespace_prefix", "namespace"}, {"valid_source_types", "valid_source_node_types"},
		{"valid_target_types", "valid_capability_types"}, {"instance_count", "count"}, {"preconditions", "precondition"}} {
		if i := slices.Index(pair[:], key); i >= 0 {
			return pair[1-i]
		}
	}
	return ""
}
