package diagram

import "strings"

// kindWords tell a type's kind from its name. They cover the Simple Profile and suit most other
// profiles. Earlier entries win, so that a database server is a database and a web server is software.
var kindWords = [...]struct {
	kind  Kind
	words string
}{
	{Database, "database dbms datastore"},
	{Container, "container kubernetes docker workload"},
	{Security, "firewall security secret credential serviceaccount .role clusterrole"},
	{Storage, "storage volume bucket configmap"},
	{Network, "network loadbalancer router gateway virtuallink vpn subnet .port .cp vducp ingress k8s.service"},
	{Application, "application service"},
	{Software, "software webserver"},
	{Compute, "compute server vdu machine platform"},
}

// KindOf chooses the kind for a type, given its name and those of its ancestors, nearest first.
// The oldest ancestor that has a telling name decides, as what derives from it is of the same sort.
func KindOf(lineage []string) Kind {
	kind := Generic
	for _, name := range lineage {
		inherited := kindOfName(strings.ToLower(name))
		// Nearly everything that is installed derives from SoftwareComponent, so that says least.
		if inherited != Generic && (kind == Generic || inherited != Software) {
			kind = inherited
		}
	}
	return kind
}

func kindOfName(name string) Kind {
	for _, entry := range &kindWords {
		for word := range strings.SplitSeq(entry.words, " ") {
			if strings.Contains(name, word) {
				return entry.kind
			}
		}
	}
	return Generic
}

// TypeLabel shortens a type's name to what tells it apart: "Compute" for "tosca.nodes.Compute".
func TypeLabel(name string) string {
	name = name[strings.LastIndexByte(name, ':')+1:]
	// "Application" or "Compute" alone would be mistaken for another type.
	for _, family := range [...]string{"Container.", "Abstract."} {
		if i := strings.LastIndex(name, family); i >= 0 && !strings.Contains(name[i+len(family):], ".") {
			return name[i:]
		}
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}
