package diagram

import (
	"strings"
	"unicode"

	"libretto/internal/tosca"
)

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
		case tosca.Select:
			node.Badge = "existing"
		case tosca.Substitute:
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

// sentence turns "WebApplication" into "Web application", and leaves "VPN" and "MySQL" as they are.
func sentence(name string) string {
	letters := []rune(strings.ReplaceAll(spaced(name), ".", " "))
	var text strings.Builder
	for i, r := range letters {
		startsWord := i > 0 && unicode.IsUpper(r) && letters[i-1] != ' ' && i+1 < len(letters) && unicode.IsLower(letters[i+1])
		if startsWord {
			text.WriteByte(' ')
			r = unicode.ToLower(r)
		}
		text.WriteRune(r)
	}
	return text.String()
}
