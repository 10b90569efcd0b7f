package family

import (
	"testing"

	"libretto/catalog"
)

func TestCommonName(t *testing.T) {
	for names, want := range map[[2]string]string{
		{"Small shop", "Large shop"}:                           "Shop",
		{"Wiki on OpenStack", "Autoscaling wiki on OpenStack"}: "Wiki on OpenStack",
		{"Wiki on OpenStack", "Blog on OpenStack"}:             "Wiki on OpenStack",
		{"nginx for Acme", "nginx for Initech"}:                "nginx",
	} {
		items := []*catalog.Item{{Listing: catalog.Listing{Name: names[0]}}, {Listing: catalog.Listing{Name: names[1]}}}
		if got := commonName(items); got != want {
			t.Errorf("%q are called %q, want %q", names, got, want)
		}
	}
}
