package complete

import (
	"strings"

	"libretto/internal/tosca"
)

const (
	topology   = "service_template|topology_template"
	typeKeys   = "derived_from description version metadata properties "
	entityKeys = "type description metadata properties "
	schemaKeys = "type description entry_schema key_schema constraints/validation "
)

// grammar has the keys that are commonly written in each part of a file. The first pattern that fits decides.
// "old/new" is a key that 2.0 renamed, and either half may be empty.
var grammar = [...]struct{ pattern, keys string }{
	{topology, "description inputs node_templates relationship_templates groups policies outputs substitution_mappings workflows"},
	{"node_templates *", entityKeys + "directives attributes requirements capabilities interfaces artifacts node_filter /count copy"},
	{"node_templates * requirements *", "node capability relationship node_filter occurrences/count /allocation /optional /directives"},
	{"node_templates * capabilities *", "properties attributes"},
	{"node_types * requirements *", "description capability node relationship occurrences/count_range /node_filter"},
	{"node_types * capabilities *", "type description properties attributes valid_source_types/valid_source_node_types occurrences/"},
	{"requirements * relationship", "type properties interfaces"},
	{"relationship_templates *", entityKeys + "attributes interfaces"},
	{topology + " groups *", entityKeys + "members"},
	{topology + " policies *", entityKeys + "targets triggers"},
	{topology + " inputs *", schemaKeys + "default required metadata"},
	{topology + " outputs *", "type description value"},
	{"substitution_mappings", "node_type substitution_filter properties attributes capabilities requirements interfaces"},
	{"workflows *", "description inputs preconditions/precondition steps outputs"},
	{"workflows * steps *", "target target_relationship filter activities on_success on_failure"},
	{"node_types *", typeKeys + "attributes capabilities requirements interfaces artifacts"},
	{"data_types *", typeKeys + "entry_schema key_schema constraints/validation"},
	{"capability_types *", typeKeys + "attributes valid_source_types/valid_source_node_types /valid_relationship_types"},
	{"relationship_types *", typeKeys + "attributes interfaces valid_target_types/valid_capability_types /valid_target_node_types /valid_source_node_types"},
	{"artifact_types *", typeKeys + "mime_type file_ext"},
	{"group_types *", typeKeys + "attributes members"},
	{"policy_types *", typeKeys + "targets triggers"},
	{"interface_types *", "derived_from description version metadata inputs operations notifications"},
	{"node_types|data_types|capability_types|relationship_types|artifact_types|group_types|policy_types * properties|attributes *", schemaKeys + "default required metadata"},
	{"entry_schema|key_schema", schemaKeys},
	{"constraints", "equal greater_than greater_or_equal less_than less_or_equal in_range valid_values length min_length max_length pattern"},
	{"node_filter", "properties/ capabilities/ /$and /$or /$equal /$greater_or_equal /$less_or_equal /$valid_values /$matches"},
	{"interfaces *", "inputs operations notifications"},
	{"operations|notifications *", "description implementation inputs outputs"},
	{"artifacts *", "type file description repository deploy_path/ artifact_version checksum checksum_algorithm properties"},
	{"imports", "file/url /profile repository namespace_prefix/namespace"},
}

const fileKeys = "tosca_definitions_version description metadata imports topology_template/service_template /profile " +
	"node_types data_types capability_types relationship_types interface_types artifact_types group_types policy_types " +
	"repositories dsl_definitions /functions"

// keys suggests the keys that the grammar allows at the place.
func (c completer) keys() []Suggestion {
	if len(c.path) == 0 {
		return c.inDialect(fileKeys)
	}
	for _, part := range &grammar {
		if c.at(part.pattern) {
			return c.inDialect(part.keys)
		}
	}
	return nil
}

func (c completer) inDialect(keys string) []Suggestion {
	var names []string
	for key := range strings.FieldsSeq(keys) {
		name, newer, renamed := strings.Cut(key, "/")
		if renamed && c.file.Dialect == tosca.V20 {
			name = newer
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return asKeys(names)
}
