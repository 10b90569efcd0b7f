package diagram

import "strings"

// Plain rewords the picture for people who have never heard of TOSCA, and returns it. Call it before Arrange.
func (p *Picture) Plain() *Picture {
	for _, node := range p.Nodes {
		node.Severity, node.Note = "", ""
		if node.Dangling {
			node.Title, node.Subtitle = plainType(strings.TrimPrefix(node.Title, "any ")), "already exists"
		} else {
			node.Title, node.Subtitle = spaced(node.Title), plainType(node.Subtitle)
		}
		node.Count = spaced(node.Count)
		for i, line := range node.Details {
			node.Details[i] = spaced(line)
		}
		switch node.Badge {
		case selectedBadge:
			node.Badge = "existing"
		case substitutedBadge:
			node.Badge = ""
		}
	}
	for _, edge := range p.Edges {
		edge.Label = plainRequirement(edge.Label)
	}
	return p
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

func plainType(label string) string {
	switch label = strings.TrimPrefix(label, "Abstract."); label {
	case "Compute":
		return "Server"
	case "DBMS":
		return "Database server"
	case "SoftwareComponent":
		return "Software"
	case "Container.Application":
		return "Container"
	case "BlockStorage":
		return "Disk"
	case "Root", "Node", "node":
		return "Component"
	}
	return sentence(label)
}

func plainRequirement(name string) string {
	switch name {
	case "dependency":
		return "needs"
	case "host":
		return "runs on"
	}
	return spaced(name)
}

// commonNouns end the names of many types. Other capitals may belong to a product's name, as in WordPress.
const commonNouns = "Appliance Application Balancer Cluster Component Database Filter Gateway Hub Link Machine Network Node Runtime Server Service Site Storage Store Volume"

// sentence turns "WebApplication" into "Web application".
func sentence(name string) string {
	name = strings.ReplaceAll(spaced(name), ".", " ")
	for noun := range strings.FieldsSeq(commonNouns) {
		if start, found := strings.CutSuffix(name, noun); found && start != "" {
			return sentence(strings.TrimSpace(start)) + " " + strings.ToLower(noun)
		}
	}
	return name
}
